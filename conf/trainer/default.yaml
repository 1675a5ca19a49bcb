# Passed to Lightning's Trainer; add any other of its arguments with +trainer.name=value.
max_epochs: -1
max_time: null
# For fine-tuning: 32-true, bf16-mixed or 16-mixed. null takes bfloat16 if the hardware has it.
precision: null
# How many processes train, on a card each or on the CPU; or a list of cards. null is one, or as
# many as torchrun started.
devices: null
