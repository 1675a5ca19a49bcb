defaults:
  - common
  - _self_
  - task: token
  - evaluate: ${task}
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

seed: 0
