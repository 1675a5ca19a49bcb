# @package _global_
# Table 3: TOKEN against its baselines.
task:
  train: undershare.experiments.token.tables.baselines

experiment:
  # TOKEN is equation 5 as published; TOKEN-default is what train.py gives.
  methods: [SVM, MTL-Lasso, MTFL, GO-MTL, TOKEN, TOKEN-default]
  folds: 10
  inner_folds: 3
  # A larger file is sampled. The SVM's time grows with the square of this.
  max_rows: 2000
