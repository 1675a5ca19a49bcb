train: undershare.posts.training.extend.train
