"""A detector with real features and a least-squares head, for tests that need any detector."""

import torch

from token_mtl import Detector, Taxonomy, TextFeatures, TokenHead
from token_mtl.calibration import Calibration

TEXTS = [
    f"I have a {x} and it is {y}"
    for x in ("cat", "job")
    for y in ["old", "new", "big", "mine", "ok"]
]
LABELS = [[1, 0]] * 5 + [[0, 1]] * 5


def small_detector(encoder=None):
    taxonomy = Taxonomy({"home": ["pets"], "work": ["job"]})
    features = TextFeatures(encoder=encoder, float32=True, languages=[])
    X, Y = torch.tensor(features.fit_transform(TEXTS).toarray()), torch.tensor(LABELS).float()
    head = TokenHead(X.shape[1], taxonomy.groups).requires_grad_(False)
    head.L.copy_(X.T @ torch.linalg.solve(X @ X.T + torch.eye(len(X)), 2 * Y - 1))
    return Detector(taxonomy, features, head, Calibration(2).fit(head(X), Y))
