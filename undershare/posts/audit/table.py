"""The findings as a table, with a row for each post."""

import json
from collections.abc import Sequence

import pandas as pd

from token_mtl import SEVERITIES
from undershare.posts.audit.ranking import AuditedPost


def as_table(posts: Sequence[AuditedPost]) -> pd.DataFrame:
    """Lists are joined by `|`."""
    frame = pd.DataFrame(map(_row, posts), dtype=object)
    return frame.astype({"time": "datetime64[s]", "priority": float})


def _row(audited: AuditedPost) -> dict[str, object]:
    post, result = audited.post, audited.result
    return {
        "id": post.id,
        "time": post.time,
        "url": post.url,
        "audience": post.audience,
        "status": result.status,
        "priority": audited.priority,
        "aspects": "|".join(finding.name for finding in result.findings),
        "probabilities": "|".join(f"{finding.probability:.3f}" for finding in result.findings),
        "evidence": "|".join(finding.evidence for finding in result.findings),
        "suggested_circles": "|".join(audited.suggested),
        "exposed_to": "|".join(audited.exposed),
        "text": post.text,
        "severity": audited.category if audited.category in SEVERITIES else None,
        "possible": "|".join(finding.name for finding in result.possible),
        "spans": json.dumps({finding.name: finding.spans for finding in result.findings}),
    }
