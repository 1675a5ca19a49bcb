# @package _global_
data:
  # An ARFF file or a table. Every column that is no label is a field, but for a table's id.
  path: null
  # Yes/no columns as [a, b], or one column that lists labels; null takes ARFF's own, or `labels`.
  labels: null
  ignore: []
  # Columns to take as categories, though they look like numbers or dates.
  nominal: []
  # What an empty cell in a label's column means: no or unknown.
  blank: null
  # point or comma, and dmy or mdy, if the file leaves them open.
  decimal: null
  dates: null
  # The fraction of rows on which the rules are scored, and not learned.
  test_size: 0.2

model:
  # ripper; tree, a decision tree for each label; logistic, forest, boosting or histogram_boosting,
  # that model's own decision; or imitation, RIPPER's rules for a random forest's answers.
  method: ripper
  # For ripper: PT4 learns each label apart, and PT3 each set of labels.
  transformation: PT4
  optimizations: 2
  # Of each tree; null is any depth.
  max_depth: 6
  # In a forest, or rounds of boosting.
  trees: 100
  # A file of Weka JRip's output to import, in place of learning.
  jrip: null
  # Processes; -1 is one for each core.
  jobs: -1

# Keep the atomic rules that reach these on the training rows.
select:
  min_covered: 0
  min_precision: 0
  min_recall: 0
