"""Good rules without proof, for when the solver runs out of time."""

import numpy as np

from asp_norms.arrays import Ints
from asp_norms.learner.cover import Cover


def greedy(cover: Cover, length: Ints, price: Ints) -> Ints:
    """Add the rule that gains most for its length, while any gains; then drop the needless."""
    chosen: list[int] = []
    required = np.isinf(cover.gain)
    # Required cells prevail only at the end, or their weight would excuse any harm.
    for weight in (1, np.abs(cover.gain[~required]).sum() + 1):
        gain = np.where(required, weight, cover.gain) * ~cover.covers[chosen].any(axis=0)
        worth = np.einsum("rc,c->r", cover.covers, gain) - price
        while worth.max() > 0:
            chosen.append(int(np.argmax(worth / length)))
            cells = cover.covers[chosen[-1]] & (gain != 0)
            worth -= np.einsum("rc,c->r", cover.covers[:, cells], gain[cells])
            gain[cells] = 0
    blockers = cover.covers[chosen].sum(axis=0)
    for rule in sorted(chosen, reverse=True):
        if cover.gain[cover.covers[rule] & (blockers == 1)].sum() <= price[rule]:
            chosen.remove(rule)
            blockers -= cover.covers[rule]
    return np.array(chosen, np.int64)


def widen(cover: Cover, chosen: Ints) -> Ints:
    """Swap each rule for the most preferred one that does its work and no new harm."""
    chosen = chosen.copy()
    blockers = cover.covers[chosen].sum(axis=0)
    for position, rule in enumerate(chosen.tolist()):
        own = cover.covers[rule]
        needed = own & (blockers == 1) & (cover.gain > 0)
        able = np.flatnonzero(cover.covers[:, needed].all(axis=1))
        harmful = cover.covers[able][:, (blockers == 0) & (cover.gain < 0)].any(axis=1)
        chosen[position] = able[~harmful][0]
        blockers += cover.covers[chosen[position]].astype(int) - own
    return np.unique(chosen)
