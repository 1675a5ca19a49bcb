# Passed to Lightning's Trainer; add any other of its arguments with +trainer.name=value.
max_epochs: -1
max_time: null
