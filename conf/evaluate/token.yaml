# @package _global_
defaults:
  - /data: file
  - _self_

# Where the encoder runs: cpu, cuda, cuda:1 or mps; null picks a GPU if one works.
device: null

model:
  # A folder that train.py wrote or a Hugging Face repository, or a list of them to score in one
  # pass; null is the ready-made detector.
  path: null

# The probability above which a label is predicted: 0.8 for all, or {age:0.8}; null for the model's.
threshold: null

# Of the predictions: csv, tsv, parquet or jsonl.
format: csv
# Rows read and predicted at once. A stopped run resumes after its last whole chunk.
chunk_rows: 4096
# Processes that prepare chunks for the encoder; null for up to 8 with a GPU, and none on a CPU.
workers: null
