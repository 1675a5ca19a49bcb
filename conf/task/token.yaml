train: undershare.tasks.token_train.train
evaluate: undershare.tasks.token_evaluate.evaluate
