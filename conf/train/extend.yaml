# @package _global_
data:
  # A table of posts, each with the new aspects that it shows. A post with none is a counterexample.
  path: null
  # Which column is what. null looks for the usual names.
  text: null
  labels: null  # one column that lists a row's labels, or [a, b, ...] for yes/no columns
  separator: null
  ignore: []
  # What an empty cell in a yes/no column means: no or unknown.
  blank: null

model:
  # The detector to add the aspects to; null is the ready-made one.
  path: null

# cpu, cuda, cuda:1 and so on; null picks a GPU if there is one.
device: null
