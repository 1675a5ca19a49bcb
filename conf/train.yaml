defaults:
  - common
  - _self_
  - task: token
  - data: file
  - features: all
  - solver: alternating
  - trainer: default
  - logger: null
  - experiment: null
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

output: outputs/${now:%Y-%m-%d_%H-%M-%S}
seed: 0

model:
  # Latent features; null gives one for each label.
  n_latent: null
