# @package _global_
# Figure 3: aspects by hour, for posts with timestamps.
task:
  train: undershare.experiments.token.hours.aspects_by_hour
