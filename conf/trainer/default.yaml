# Passed to Lightning's Trainer; add any other of its arguments with +trainer.name=value.
max_epochs: -1
max_time: null
# null is bf16-mixed for fine-tuning where the hardware has bfloat16, and otherwise 32-true.
precision: null
