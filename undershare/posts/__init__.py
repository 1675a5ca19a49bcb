"""What posts reveal: checking one, auditing an archive, and training and scoring detectors."""
