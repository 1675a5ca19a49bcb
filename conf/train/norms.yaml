# @package _global_
data:
  # The share history and the groups; null for both is a made-up user.
  path: null
  groups: null
  # Columns of the history that are no attributes.
  ignore: []
  # dmy or mdy, if the file leaves it open.
  dates: null
  # Whether a name that the groups lack is a new person, instead of an error.
  add_people: false

model:
  # The longest rule; null for any length.
  max_conditions: null
  # Seconds, after which the best rules found are kept and marked as unproved.
  time_limit: 30
  # What it costs to let through a post that was hidden, and to block one that was shared.
  leak_cost: 1
  block_cost: 1
  # What each condition costs; null finds it from the history. The paper's is 0.
  condition_cost: null
  # Whether to learn "only these groups" rules, exceptions for one person, and groups of aspects.
  only_rules: true
