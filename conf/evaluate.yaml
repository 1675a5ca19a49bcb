defaults:
  - common
  - _self_
  - task: token
  - data: file
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

output: outputs/${now:%Y-%m-%d_%H-%M-%S}

model:
  # The folder that train.py wrote.
  path: null
