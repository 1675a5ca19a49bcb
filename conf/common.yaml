output: outputs/${now:%Y-%m-%d_%H-%M-%S}

hydra:
  run:
    dir: ${output}
  sweep:
    dir: ${output}
  callbacks:
    summary:
      _target_: undershare.cli.sweep.SweepSummary
  help:
    template: |
      Override any setting with name=value, as in data.path=posts.csv output=my-folder.
      Add --multirun to sweep over lists, as in --multirun seed=0,1,2.

      Groups:

      $APP_CONFIG_GROUPS
      Settings:

      $CONFIG
