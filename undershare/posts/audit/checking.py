"""Running the detector over many posts, in a way that a stopped run can resume."""

import json
from collections.abc import Sequence
from functools import partial
from itertools import groupby
from typing import Final

import numpy as np
from numpy.typing import NDArray

from token_mtl import Detector, Finding, Result
from undershare.posts.journal import Journal

_STATUSES: Final = ("found", "nothing_found", "empty", "other_language")
_NO_LABEL = -1


def results_of(
    texts: list[str], detector: Detector, model: bytes, journal: Journal
) -> list[Result]:
    """`detector.explain`, or its earlier answer. `model` is the detector's fingerprint."""
    rows = journal.recall(model + json.dumps(texts).encode(), partial(_explain, detector, texts))
    labels = detector.taxonomy.labels
    by_post = groupby(rows.tolist(), lambda row: row[0])
    return [_result(texts[int(post)], list(own), labels) for post, own in by_post]


def _explain(detector: Detector, texts: list[str]) -> NDArray[np.float64]:
    """As numbers, so that the journal holds no text.

    A row is (post, status, label, probability, start, end). A finding has one row for its evidence
    and then one for each span. A post without findings has one row.
    """
    rows: list[tuple[float, ...]] = []
    for post, (text, result) in enumerate(zip(texts, detector.explain(texts), strict=True)):
        status = _STATUSES.index(result.status)
        if not result.findings:
            rows.append((post, status, _NO_LABEL, 0, 0, 0))
        for finding in result.findings:
            label = detector.taxonomy.labels.index(finding.name)
            start = text.find(finding.evidence)
            evidence = (start, start + len(finding.evidence)) if start >= 0 else finding.spans[0]
            for span in (evidence, *finding.spans):
                rows.append((post, status, label, finding.probability, *span))
    return np.array(rows, float)


def _result(text: str, rows: list[list[float]], labels: Sequence[str]) -> Result:
    findings = []
    for (label, probability), own in groupby(rows, lambda row: row[2:4]):
        if label != _NO_LABEL:
            (start, end), *spans = ((int(row[4]), int(row[5])) for row in own)
            findings.append(Finding(labels[int(label)], probability, text[start:end], tuple(spans)))
    return Result(_STATUSES[int(rows[0][1])], tuple(findings))
