# A table, an ARFF file or the GoEmotions folder, or a list of them to pool; null is the bundled posts.
path: null
# Training only: a file to score the model on, or else the share of rows to hold out for that.
test: null
test_size: 0.2
# Likewise for the rows on which the gradient solver stops and calibrates.
validation: null
validation_size: 0.15

# Which column is what. null looks for the usual names, and false says there is none.
text: null
labels: null  # one column that lists a row's labels, or [a, b, ...] for yes/no columns
id: null
time: null
ignore: []
# What an empty cell in a yes/no column means: no or unknown.
blank: null

# A YAML file, or flat. null takes the 32 aspects if the labels are aspects.
taxonomy: null
