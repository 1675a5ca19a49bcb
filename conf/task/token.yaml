train: undershare.posts.training.task.train
evaluate: undershare.posts.evaluation.task.evaluate
