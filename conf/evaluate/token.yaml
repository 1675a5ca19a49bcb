# @package _global_
defaults:
  - /data: file
  - _self_

# cpu, cuda, cuda:1 and so on; null picks a CUDA card if there is one.
device: null

model:
  # The folder that train.py wrote.
  path: null
