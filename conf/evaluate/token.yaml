# @package _global_
defaults:
  - /data: file
  - _self_

# cpu, cuda, cuda:1 and so on; null picks a CUDA card if there is one.
device: null

model:
  # The folder that train.py wrote, or a list of them to score in one pass; null is the ready-made.
  path: null

# Of the predictions: csv, tsv, parquet or jsonl.
format: csv
# Rows read and predicted at once. A stopped run resumes after its last whole chunk.
chunk_rows: 4096
