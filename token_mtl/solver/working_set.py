"""The S step for many labels, on only those blocks of S that are not zero or want to move."""

import torch
from torch import Tensor

from token_mtl.solver.fista import s_step
from token_mtl.solver.proximal import prox_l1
from token_mtl.solver.sparsity import LARGE, times

_MOST_WORK = 0.25  # of the entries of S; beyond it, the plain step is as fast


def s_step_on_working_sets(
    gram: Tensor,
    cross: Tensor,
    S: Tensor,
    membership: Tensor,
    beta: Tensor,
    gamma: Tensor,
    n_steps: int,
) -> Tensor:
    """`s_step` for a batch of problems, with the same fixed points.

    With L fixed, each group of labels is a problem of its own. A zero block S[j, g] that meets its
    optimality condition would stay zero, so each group is solved over its few other rows.
    """
    n_entries, n_groups = S[0].numel(), membership.shape[1]
    if n_entries < LARGE or n_groups == 1:
        return s_step(gram, cross, S, membership, beta, gamma, n_steps)
    pull = prox_l1(cross - times(gram, S), gamma / 2).square_() @ membership
    working = (pull > (beta / 2).square()) | (S.abs() @ membership > 0)
    height, width = max(1, int(working.sum(-2).max())), int(membership.sum(0).max())
    if n_groups * height * max(height, width) > _MOST_WORK * n_entries:
        return s_step(gram, cross, S, membership, beta, gamma, n_steps)

    # Groups are padded to one shape: with more of their rows, and with columns of zeros.
    rows = _first_where(working.mT, height)[..., None]  # (batch, groups, height, 1)
    columns = _first_where(membership.T, width)  # (groups, width)
    real = membership.T.gather(1, columns)[:, None]
    problems = torch.arange(len(S), device=S.device).view(-1, 1, 1, 1)
    blocks = problems, rows, columns[:, None]
    solved = s_step(
        gram[problems, rows, rows.mT],
        cross[blocks] * real,
        S[blocks] * real,
        membership.new_ones(width, 1),
        beta[:, None],
        gamma[:, None],
        n_steps,
    )
    return torch.zeros_like(S).index_put_(blocks, solved, accumulate=True)


def _first_where(mask: Tensor, count: int) -> Tensor:
    """Along the last axis, `count` indices that start with all those where the mask is set."""
    return mask.byte().argsort(dim=-1, descending=True, stable=True)[..., :count]
