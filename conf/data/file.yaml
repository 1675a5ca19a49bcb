# A table, an ARFF file or the GoEmotions folder, or a list of them to pool; null is the bundled posts.
path: null
# Training only: a file to score the model on, or else the fraction of rows to hold out for that.
test: null
test_size: 0.2
# Likewise for the rows on which the gradient solver stops and calibrates.
validation: null
validation_size: 0.15
# If almost every post has a label, add bundled posts as examples of none.
background: true

# Which column is what. null looks for the usual names, and false says there is none.
text: null
labels: null  # one column that lists a row's labels, or [a, b, ...] for yes/no columns
# What separates the names in a list of labels. null is any of , ; and |, and false is nothing.
separator: null
id: null
time: null
ignore: []
# What an empty cell in a yes/no column means: no or unknown.
blank: null

# A YAML file, or flat. null takes the built-in aspects if the labels are aspects.
taxonomy: null
