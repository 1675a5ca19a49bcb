train: undershare.norms.tasks.train
evaluate: undershare.norms.tasks.evaluate
