# Any of Lightning's loggers can stand here; its save_dir is the output folder.
_target_: pytorch_lightning.loggers.CSVLogger
name: logs
