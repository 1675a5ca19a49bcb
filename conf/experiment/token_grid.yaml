# @package _global_
# Section 6.1: the grid search, and a picture of the best S.
task:
  train: undershare.experiments.token.grid.grid_search

experiment:
  beta: [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10, 100, 1000]
  gamma: [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10, 100, 1000]
  mu: [1e-8, 1e-7, 1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1, 10, 100, 1000]
  folds: 10
  max_rows: null
