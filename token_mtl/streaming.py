"""Predictions for more posts than fit in memory, with the host's work spread over processes."""

import os
import pickle
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from copy import copy
from typing import Any

import pandas as pd
import torch
from torch.utils.data import DataLoader, Dataset

from token_mtl.detector import Detector
from token_mtl.encoders.remembering import RememberingEncoder
from token_mtl.errors import TokenError
from token_mtl.features.posts import Posts
from token_mtl.features.text import TextFeatures
from token_mtl.scoring import PreparedPosts

_REMEMBERED_TEXTS = 16_384


def predict_chunks(
    detectors: Sequence[Detector], chunks: Iterable[Posts], workers: int = 0
) -> Iterator[list[pd.DataFrame]]:
    """For each chunk of posts in turn, each detector's `predict_proba`.

    Only a few chunks are held at once. Detectors with the same encoder embed a text once.

    Args:
        detectors: One or more detectors.
        chunks: Lists or data frames of a few thousand posts each.
        workers: How many processes tokenise the posts and compute their other features, while
            this one runs the encoder. That pays on a GPU. With 0, this process does it all.
    """
    if workers < 0:
        raise TokenError(f"workers must be at least 0, not {workers}")
    detectors = _sharing_encoders(detectors)
    if workers:
        return _predict_in_pipeline(detectors, chunks, workers)
    return ([detector.predict_proba(chunk) for detector in detectors] for chunk in chunks)


def _predict_in_pipeline(
    detectors: list[Detector], chunks: Iterable[Posts], workers: int
) -> Iterator[list[pd.DataFrame]]:
    """The workers prepare chunks, one thread scores them, and the caller handles the one before."""

    def score(message: bytes) -> list[pd.DataFrame]:
        prepared = pickle.loads(message)
        if isinstance(prepared, Exception):
            raise prepared
        return list(map(Detector.predict_prepared, detectors, prepared))

    loader = DataLoader(
        _Preparation(detectors),
        sampler=chunks,  # The "index" that a worker is sent is the chunk itself.
        batch_size=None,
        num_workers=workers,
        collate_fn=pickle.dumps,  # Tensors would need shared memory, which is scarce in Docker.
        worker_init_fn=_use_one_core,
        generator=torch.Generator(),  # Leaves the caller's random state alone.
    )
    pending: deque[Future[list[pd.DataFrame]]] = deque()
    with ThreadPoolExecutor(1) as scorer:
        for message in loader:
            pending.append(scorer.submit(score, message))
            if len(pending) > 1:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


class _Preparation(Dataset[Any]):
    def __init__(self, detectors: list[Detector]) -> None:
        self._detectors = detectors

    def __getitem__(self, chunk: Posts) -> list[PreparedPosts] | Exception:
        try:
            return [detector.prepare(chunk) for detector in self._detectors]
        except TokenError as error:  # `DataLoader` would put a traceback into its message.
            return error


def _use_one_core(_: int) -> None:
    os.environ["TOKENIZERS_PARALLELISM"] = "false"


def _sharing_encoders(detectors: Sequence[Detector]) -> list[Detector]:
    """Copies of the detectors, in which equal encoders are one that remembers its embeddings."""
    if len(detectors) < 2:
        return list(detectors)
    copies = [_with_own_features(detector) for detector in detectors]
    models = [*copies, *(detector.foreign for detector in copies if detector.foreign)]
    users = [
        x.features for x in models if isinstance(x.features, TextFeatures) and x.features.encoder
    ]
    fingerprints = [features.sentence_encoder.fingerprint() for features in users]
    counts, shared = Counter(fingerprints), dict[bytes, RememberingEncoder]()
    for features, fingerprint in zip(users, fingerprints, strict=True):
        if counts[fingerprint] > 1:
            own = RememberingEncoder(features.sentence_encoder, _REMEMBERED_TEXTS)
            features.sentence_encoder = shared.setdefault(fingerprint, own)
    return copies


def _with_own_features(detector: Detector) -> Detector:
    duplicate = copy(detector)
    duplicate.features = copy(detector.features)
    duplicate.foreign = detector.foreign and _with_own_features(detector.foreign)
    return duplicate
