# @package _global_
# Section 5 of Minimum Exposure: Table 1 and figures 4 to 11. data.path is the MULAN folder.
defaults:
  - override /task: minexp

task:
  evaluate: undershare.experiments.minexp.evaluate.paper
