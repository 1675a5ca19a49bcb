# @package _global_
data:
  # A share history; null is further posts of the made-up user.
  path: null
  # Columns that are no attributes.
  ignore: []
  # dmy or mdy, if the file leaves it open.
  dates: null
  # Whether a name that the groups lack is a new person, instead of an error.
  add_people: false

model:
  # The folder that train.py wrote, or a repository of `undershare norms`.
  path: null
