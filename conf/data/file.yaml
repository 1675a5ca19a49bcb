# A table, an ARFF file or the GoEmotions folder; null is the bundled posts.
path: null
# Training only: a file to score the model on, or else the share of rows to hold out for that.
test: null
test_size: 0.2

# Which column is what. null looks for the usual names, and false says there is none.
text: null
labels: null  # one column that lists a row's labels, or [a, b, ...] for yes/no columns
id: null
time: null
ignore: []

# A YAML file, or flat. null takes the 32 aspects if the labels are aspects.
taxonomy: null
