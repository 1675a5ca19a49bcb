_target_: token_mtl.AlternatingSolver

# Each penalty is a number, a list to choose from, or null to find it from the data.
beta: null
gamma: null
mu: null
alpha: null  # null is 0, as in the paper, if the other three are given

cv: 5
tol: 1e-5
max_rounds: 500
seed: ${seed}
