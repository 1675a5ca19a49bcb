"""The paper's equations 1 to 3. Shared is positive, so specificity measures the leaks caught."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Bools = NDArray[np.bool_]

METRICS = ("specificity", "sensitivity", "accuracy")


def scores(hidden: Bools, blocked: Bools, weights: ArrayLike = 1) -> dict[str, float | None]:
    """None where there is no decision of the kind to score."""
    each = np.broadcast_to(weights, hidden.shape).ravel()
    passed, needless, leaked, caught = np.bincount((2 * hidden + blocked).ravel(), each, 4).tolist()
    parts = (caught, leaked), (passed, needless), (caught + passed, leaked + needless)
    return {
        name: right / (right + wrong) if right + wrong else None
        for name, (right, wrong) in zip(METRICS, parts, strict=True)
    }
