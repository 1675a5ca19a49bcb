train: undershare.forms.train.train
evaluate: undershare.experiments.minexp.evaluate.evaluate
