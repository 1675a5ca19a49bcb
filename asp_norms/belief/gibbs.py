"""Gibbs sampling of sets of rules.

A set is a row of slots, each empty or holding a rule. A step redraws one slot from all the
rules at once, given the other slots. So a needed rule can be swapped for another in one move,
which switching rules on and off singly would almost never achieve.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, vstack

from asp_norms.arrays import Bools, Floats, Ints

_CHAINS, _SWEEPS, _BURN_IN = 24, 10, 2
_MAX_WORK = 3 * 10**8  # Fewer chains run if the history is long, when few rules are in doubt.


def sample(
    covers: csr_array,
    prior: Floats,
    start: Ints,
    evidence: Callable[[Floats], Floats],
) -> Bools:
    """(samples, rules): which rules each sample holds. The draws are the same on every run.

    covers: (rules, cells), 1 where a rule blocks a cell.
    prior: (rules,), the odds of each rule.
    start: the rules that every chain starts from.
    evidence: from how often each cell is now blocked, to the log likelihood ratio of blocking it.
    """
    random = np.random.default_rng(0)
    rules, cells = covers.shape
    width = len(start) + len(start) // 2 + 6
    chains = int(
        np.clip(_MAX_WORK / (_SWEEPS * width * (covers.nnz + cells + 8 * rules)), 2, _CHAINS)
    )
    covers = vstack([covers, csr_array((1, cells), dtype=covers.dtype)], "csr")  # the empty slot
    rows = covers.astype(np.int8).toarray()
    slots = np.full((width, chains), rules)
    slots[: len(start)] = start[:, None]
    blockers = rows[slots].sum(axis=0, dtype=np.int16)
    log_prior = np.log(np.append(prior, 1)).astype(np.float32)[:, None]
    empty = (slots == rules).sum(axis=0)

    samples = np.zeros((_SWEEPS, chains, rules + 1), bool)
    for sweep in range(_SWEEPS):
        ratios = evidence((blockers > 0).mean(axis=0)).astype(np.float32)
        for slot in slots:
            blockers -= rows[slot]
            empty -= slot == rules
            scores = covers @ ((blockers == 0) * ratios).T + log_prior
            # A set has as many arrangements as there are free slots for its last rule.
            scores[rules] = np.log1p(empty)
            weights = np.exp(np.maximum(scores - scores.max(axis=0), -60)).cumsum(axis=0)
            slot[:] = (weights < weights[-1] * random.random(chains, np.float32)).sum(axis=0)
            blockers += rows[slot]
            empty += slot == rules
        samples[sweep, np.arange(chains), slots] = True
    return samples[_BURN_IN:].reshape(-1, rules + 1)[:, :rules]
