"""`evaluate.py task=token`: predictions and scores for a file of any length."""
