train: undershare.tasks.norms.train
evaluate: undershare.tasks.norms.evaluate
