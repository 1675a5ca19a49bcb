# @package _global_
# The ready-made detector. Posts in data.path are added to the bundled ones.
defaults:
  - override /solver: gradient

task:
  train: undershare.experiments.token.detector.rebuild

experiment:
  # The files of the open sets that the model card lists.
  open_posts: []

data:
  test_size: 0.1
  validation_size: 0.1

features:
  encoder: intfloat/e5-small-v2
  spell_out: true

solver:
  finetune: all
  rank: 32
  network_lr: 1.5e-3
  pull_back: 0.2
  miss_cost: 4
  batch_size: 32
