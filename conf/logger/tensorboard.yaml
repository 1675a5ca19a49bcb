# View with `tensorboard --logdir OUTPUT`.
_target_: undershare.posts.training.tensorboard.StagedTensorBoardLogger
name: logs
