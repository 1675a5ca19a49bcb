# @package _global_
# Table 2: each feature family alone, and all together.
task:
  train: undershare.experiments.token.tables.feature_families

experiment:
  folds: 10
  max_rows: null
