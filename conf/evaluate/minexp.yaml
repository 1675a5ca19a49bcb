# @package _global_
data:
  # Applications, as an ARFF file or a table; null makes up SOCIAL-shaped rules and applications.
  path: null
  # The rest is as in conf/train/rules.yaml.
  labels: null
  ignore: []
  nominal: []
  blank: null
  decimal: null
  dates: null

model:
  # A rule file, or the folder that train.py wrote; null learns rules from data.path.
  path: null
  transformation: PT4

social:
  scale: 1
  mean_length: 4
  # The chance that a field is true.
  p: 0.73
  rows: 1000

scoring:
  # costs (the rule file's, or else a count), iloss or distortion.
  measure: costs
  # By field, as in +scoring.weights.age=3: costs, ILoss's weights or the heights of hierarchies.
  weights: {}

solver:
  name: HIGHS
  reductions: true
  # Seconds for each exact solve of the full graph or of all applications; null for no limit.
  time_limit: 60
  jobs: -1
  # The points of RAND*'s curve.
  draws: [1, 10, 100, 1000, 10000]
