"""The paper's experiments (sections 3.2, 3.3 and 6), on arrays."""

from token_mtl.baselines.methods import Methods, Scorer
from token_mtl.baselines.preparation import fleiss_kappa, is_repost, links_outside, majority
from token_mtl.baselines.significance import RANKING_METRICS, summarise
from token_mtl.solver.grid import given_grid

__all__ = [
    "RANKING_METRICS",
    "Methods",
    "Scorer",
    "fleiss_kappa",
    "given_grid",
    "is_repost",
    "links_outside",
    "majority",
    "summarise",
]
