# @package _global_
defaults:
  - /data: file
  - /features: all
  - /solver: alternating
  - /trainer: default
  - /logger: null
  - _self_

# cpu, cuda, cuda:1 and so on; null picks a GPU if there is one.
device: null

model:
  # Latent features; null gives one for each label.
  n_latent: null
