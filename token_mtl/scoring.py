"""From rows to a detector's log-odds, in two halves.

`extract_rows` does the work that needs no encoder, so a worker process can do it while
`score_rows` keeps a GPU busy.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray

from token_mtl.features.text import Extracted, TextFeatures
from token_mtl.findings.reader import Outline

if TYPE_CHECKING:
    from token_mtl.detector import Detector

_ROWS_PER_PART = 16_384


@dataclass(frozen=True)
class Part:
    """Some of the rows, all for one of a detector's two models.

    Attributes:
        positions: Their places among all the rows.
        inputs: What was extracted from posts, or else the rows of a table as they are.
    """

    positions: NDArray[np.intp]
    is_foreign: bool
    inputs: Extracted | pd.DataFrame


@dataclass(frozen=True)
class PreparedPosts:
    """What `Detector.prepare` returns. It can be pickled, and sent to another process.

    Attributes:
        index: The caller's index of the posts.
        readable: Which of them are scored.
        parts: The rows to score: the passages of those posts, or the rows of a table.
        outline: How the passages make up the posts; None for a table.
    """

    index: pd.Index
    readable: NDArray[np.bool_]
    parts: list[Part]
    outline: Outline | None


def extract_rows(detector: "Detector", rows: pd.DataFrame) -> list[Part]:
    """The rows in parts of bounded size. Those in the foreign model's languages go to it."""
    foreign_rows = np.zeros(len(rows), bool)
    if detector.foreign:
        foreign_rows = rows["language"].isin(detector.foreign.languages).to_numpy()
    parts = []
    for is_foreign in (False, True):
        features = _model(detector, is_foreign).features
        own = np.flatnonzero(foreign_rows == is_foreign)
        for start in range(0, len(own), _ROWS_PER_PART):
            positions = own[start : start + _ROWS_PER_PART]
            chosen = rows.iloc[positions]
            inputs = features.extract(chosen) if isinstance(features, TextFeatures) else chosen
            parts.append(Part(positions, is_foreign, inputs))
    return parts


@torch.inference_mode()
def score_rows(detector: "Detector", parts: list[Part]) -> NDArray[np.float64]:
    """The log-odds of the rows that the parts came from, (rows, labels)."""
    log_odds = np.empty((sum(len(part.positions) for part in parts), len(detector.taxonomy.labels)))
    for part in parts:
        model = _model(detector, part.is_foreign)
        if isinstance(part.inputs, Extracted):
            assert isinstance(model.features, TextFeatures)
            X = model.features.complete(part.inputs)
        else:
            X = model.features.design(part.inputs)
        log_odds[part.positions] = model.calibration(model.head(X)).numpy()
    return log_odds


def _model(detector: "Detector", is_foreign: bool) -> "Detector":
    return detector.foreign if is_foreign and detector.foreign else detector
