# Passed to Lightning's Trainer; add any other of its arguments with +trainer.name=value.
max_epochs: -1
max_time: null
# For fine-tuning: 32-true, bf16-mixed or 16-mixed. null takes bfloat16 if the hardware has it.
precision: null
# The number of processes, each with a GPU or a part of the CPU's cores; or a list of GPUs.
# null is one, or as many as torchrun started.
devices: null
