"""`train.py task=token`: from labelled posts to a saved detector."""
