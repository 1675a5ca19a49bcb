train: undershare.tasks.rules.train
evaluate: undershare.tasks.minexp.evaluate
