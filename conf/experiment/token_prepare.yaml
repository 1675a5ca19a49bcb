# @package _global_
# Sections 3.2 and 3.3: filters, majority vote and Fleiss' kappa.
task:
  train: undershare.experiments.token.prepare.prepare

# The paper used true, true and 51.
experiment:
  drop_reposts: false
  drop_outside_links: false
  min_characters: 0
