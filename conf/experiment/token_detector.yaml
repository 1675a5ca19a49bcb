# @package _global_
# The ready-made detector. Posts in data.path are added to the bundled ones.
defaults:
  - override /solver: gradient

task:
  train: undershare.experiments.token.detector.recipe.rebuild

experiment:
  # The files of the open sets that the model card lists.
  open_posts: []
  # A larger encoder that softens the English model's targets; null for none.
  teacher: intfloat/e5-base-v2
  # Where the second model differs from the English one, which `features` and `solver` describe.
  multilingual:
    encoder: sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2
    languages: [es, fr, de, pt, it, nl]
    finetune: 9
    real_posts: 5000
  # The probability from which the aspects of each group are reported. A miss costs most for the
  # sensitive ones. The others' are set so that about 7% of neutral posts on their topics are flagged.
  thresholds:
    default: 0.4
    location: 0.3
    activities: 0.3
    emotion: 0.2
    identity: 0.15
    intimate: 0.15
    legal_financial: 0.15
    secrets: 0.15
    other_people: 0.2
  # A post of n passages has its odds divided by this power of n. High thresholds need a low one.
  length_penalty: 0.25
  # For each entry of the fine-tuned change to an encoder: 8 or 4.
  bits: 8
  # english or multilingual trains that model alone, so that two runs can share the work.
  only: null

data:
  test_size: 0.05
  validation_size: 0.07

features:
  encoder: intfloat/e5-small-v2
  spell_out: true
  plain_words: true
  categories: false
  privacy: false
  sentiment: false
  meta: false
  words: 0

solver:
  finetune: 10
  dropout: false
  epochs: 2
  network_lr: 1e-4
  pull_back: 0.2
  batch_size: 32
