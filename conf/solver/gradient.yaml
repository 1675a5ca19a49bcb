# Training starts from the solution of the alternating solver, whose settings are under `start`.
defaults:
  - alternating@start
  - _self_

_target_: token_mtl.GradientSolver

loss: logistic  # or squared
# How much of the encoder to train: 0 for none, a number of top layers, or all.
finetune: 0
# Train only an update of this rank to each matrix (LoRA); null trains the weights themselves.
rank: null
dropout: true  # the encoder's, while it is fine-tuned
batch_size: 64
epochs: 3
patience: 2
lr: 0.01  # as a fraction of the size of the head's starting weights
network_lr: 1e-4
pull_back: 0.15  # of the encoder's way, back towards its pretrained weights
miss_cost: 1  # for the thresholds: how many false alarms a miss is worth

# null keeps the penalty that the start chose.
beta: null
gamma: null
mu: null
alpha: null

seed: ${seed}
