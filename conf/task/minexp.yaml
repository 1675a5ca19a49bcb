train: undershare.forms.train.train
evaluate: undershare.forms.evaluate.evaluate
