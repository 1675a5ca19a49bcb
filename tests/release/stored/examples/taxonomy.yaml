# For the made-up posts in posts.csv:
#   python train.py data.path=examples/posts.csv data.taxonomy=examples/taxonomy.yaml
version: 1
groups:
  health: [condition, treatment]
  money:
    income: What the author earns.
    debt: What the author owes.
