"""A trained model with its features: posts in, aspects out."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.special import expit
from torch import nn

from token_mtl import model_file
from token_mtl.calibration import Calibration
from token_mtl.devices import Device
from token_mtl.encoders.remembering import RememberingEncoder
from token_mtl.errors import TokenError
from token_mtl.features.posts import Posts, is_empty
from token_mtl.features.table import TableFeatures
from token_mtl.features.text import TextFeatures
from token_mtl.findings import Finding, Result
from token_mtl.head import TokenHead
from token_mtl.passages import Reading
from token_mtl.taxonomy import NEUTRAL, Taxonomy

Features = TextFeatures | TableFeatures

READY_MADE = Path(__file__).parent / "data" / "detector"

_KINDS: dict[str, type[Features]] = {"text": TextFeatures, "table": TableFeatures}
_ROWS_PER_PART = 16_384


@dataclass(eq=False, repr=False)
class Detector:
    """Tells which labels of a taxonomy each post reveals.

    Attributes:
        taxonomy: The labels that it was trained on, and so can find.
        training: How it was trained, as plain JSON values.
    """

    taxonomy: Taxonomy
    features: Features
    head: TokenHead
    calibration: Calibration
    training: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._network().cpu().double()

    @property
    def thresholds(self) -> "pd.Series[float]":
        """For each label, the probability above which it is predicted."""
        return pd.Series(self.calibration.thresholds.numpy(), self.taxonomy.labels)

    def predict_proba(self, texts: Posts) -> pd.DataFrame:
        """A column for each label; NaN for a text that is empty or in another language."""
        frame, readable = self.features.prepare(texts)
        probabilities = np.full((len(frame), len(self.taxonomy.labels)), np.nan)
        if isinstance(self.features, TextFeatures):
            posts = frame[readable]
            reading = self._read(posts, list(map(self.features.pieces, posts["text"])))
            probabilities[readable] = expit(reading.of_posts(self._neutral))
        else:
            probabilities[readable] = expit(self._log_odds(frame[readable]))
        return pd.DataFrame(probabilities, frame.index, list(self.taxonomy.labels))

    def predict(self, texts: Posts) -> list[list[str] | None]:
        """For each text its labels, likeliest first; None if it could not be checked.

        `neutral` is listed only where nothing else is.
        """
        return self.decide(self.predict_proba(texts))

    def decide(self, probabilities: pd.DataFrame) -> list[list[str] | None]:
        """`predict`, from the result of `predict_proba`."""
        values = probabilities[list(self.taxonomy.labels)].to_numpy()
        order = np.argsort(-values, kind="stable")
        found = np.take_along_axis(values > self.thresholds.to_numpy(), order, axis=1)
        ranked = np.array(self.taxonomy.labels, object)[order]
        found &= (ranked != NEUTRAL) | (found.sum(1, keepdims=True) == 1)
        return [
            None if unchecked else labels[chosen].tolist()
            for labels, chosen, unchecked in zip(ranked, found, np.isnan(values[:, 0]), strict=True)
        ]

    def explain(self, texts: Posts) -> list[Result]:
        """For each text the aspects found, each with its probability and its evidence."""
        if not isinstance(self.features, TextFeatures):
            raise TokenError("this model reads ready-made features, not text")
        frame, readable = self.features.prepare(texts)
        results = [Result("empty" if is_empty(x) else "other_language") for x in frame["text"]]
        posts = frame[readable]
        reading = self._read(posts, list(map(self.features.pieces, posts["text"])))
        probabilities = expit(reading.of_posts(self._neutral))
        found = (probabilities > self.thresholds.to_numpy()) & ~self._neutral

        # A post that was scored whole is read again by sentence, only to find the evidence.
        whole = [
            row for row, own in enumerate(reading.passages) if len(own) == 1 and found[row].any()
        ]
        sentences = {row: self.features.passages(reading.passages[row][0]) for row in whole}
        again = {row: own for row, own in sentences.items() if len(own) > 1}
        closer = self._read(posts.iloc[list(again)], list(again.values()))
        sources = {row: (closer, place) for place, row in enumerate(again)}

        for row, position in enumerate(np.flatnonzero(readable)):
            source, place = sources.get(row, (reading, row))
            labels = [x for x in np.argsort(-probabilities[row]).tolist() if found[row, x]]
            findings = tuple(
                Finding(
                    self.taxonomy.labels[x], probabilities.item(row, x), source.evidence(place, x)
                )
                for x in labels
            )
            results[position] = Result("found" if findings else "nothing_found", findings)
        return results

    def save(self, folder: str | PathLike[str]) -> None:
        """Write `model.safetensors` in the folder."""
        kind = next(name for name, kind in _KINDS.items() if isinstance(self.features, kind))
        description = {
            "taxonomy": self.taxonomy.to_dict(),
            "kind": kind,
            "features": self.features.to_json(),
            "training": self.training,
        }
        tensors = {f"features.{name}": value for name, value in self.features.tensors().items()}
        model_file.write(Path(folder), description, self._network().state_dict() | tensors)

    @classmethod
    def load(cls, folder: str | PathLike[str] | None = None, device: Device = None) -> Self:
        """Open a saved model, or with no folder the ready-made one.

        `device` is for the encoder; None picks a card if there is one.
        """
        path = READY_MADE if folder is None else Path(folder).expanduser()
        with model_file.read(path) as (description, tensors):
            taxonomy = Taxonomy(description["taxonomy"])
            n_features, n_latent = tensors["head.L"].shape
            own = [name for name in tensors if name.startswith("features.")]
            tuned = {name.removeprefix("features."): tensors.pop(name) for name in own}
            detector = cls(
                taxonomy,
                _KINDS[description["kind"]].from_json(description["features"], tuned, device),
                TokenHead(n_features, taxonomy.groups, n_latent),
                Calibration(len(taxonomy.labels)),
                description["training"],
            )
            for name, values in detector._network().state_dict().items():
                values.copy_(tensors[name])
        return detector

    @property
    def _neutral(self) -> NDArray[np.bool_]:
        return np.array([label == NEUTRAL for label in self.taxonomy.labels])

    def _read(self, posts: pd.DataFrame, passages: list[list[str]]) -> Reading:
        rows = posts.iloc[np.repeat(np.arange(len(posts)), list(map(len, passages)))]
        return Reading(passages, self._log_odds(rows.assign(text=[*chain.from_iterable(passages)])))

    @torch.inference_mode()
    def _log_odds(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        log_odds = np.empty((len(rows), len(self.taxonomy.labels)))
        for start in range(0, len(rows), _ROWS_PER_PART):
            part = slice(start, start + _ROWS_PER_PART)
            log_odds[part] = self.calibration(self.head(self.features.design(rows.iloc[part])))
        return log_odds

    def _network(self) -> nn.Module:
        return nn.ModuleDict({"head": self.head, "calibration": self.calibration})


def share_encoders(detectors: Iterable[Detector], capacity: int) -> None:
    """Let models with the same encoder embed a text once, if within `capacity` texts of another."""
    groups = defaultdict(list)
    for features in (detector.features for detector in detectors):
        if isinstance(features, TextFeatures) and features.encoder:
            groups[features.sentence_encoder.fingerprint()].append(features)
    for group in groups.values():
        if len(group) > 1:
            shared = RememberingEncoder(group[0].sentence_encoder, capacity)
            for features in group:
                features.sentence_encoder = shared
