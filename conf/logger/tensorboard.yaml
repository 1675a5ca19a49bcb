# View with `tensorboard --logdir OUTPUT`.
_target_: pytorch_lightning.loggers.TensorBoardLogger
name: logs
