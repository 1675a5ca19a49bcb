"""Collection rules: their syntax, their files, and the one evaluator that decides them."""
