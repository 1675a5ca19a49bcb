"""A trained model with its features: posts in, aspects out."""

from collections.abc import Iterable, Mapping, Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from scipy.special import expit

from token_mtl import model_file
from token_mtl.calibration import Calibration
from token_mtl.devices import Device, make_forks_safe, pick_encoder_device
from token_mtl.errors import TokenError
from token_mtl.features.plain_letters import plain_letters
from token_mtl.features.posts import Posts, as_frame, is_empty
from token_mtl.features.table import TableFeatures
from token_mtl.features.text import TextFeatures
from token_mtl.findings.reader import Reader, in_original
from token_mtl.findings.redaction import places_to_remove
from token_mtl.findings.result import Result, Status
from token_mtl.findings.severity import Severity, at_least
from token_mtl.findings.spans import replaced
from token_mtl.head import TokenHead
from token_mtl.saving import contents_of, restore
from token_mtl.scoring import PreparedPosts, extract_rows, score_rows
from token_mtl.taxonomy import NEUTRAL, Taxonomy
from token_mtl.thresholds import check_labels, for_precision, overridden

if TYPE_CHECKING:
    from token_mtl.solver.settings import Solver
    from token_mtl.training.examples import Labels
    from token_mtl.training.run import TrainingRun

Features = TextFeatures | TableFeatures

READY_MADE = Path(__file__).parent / "data" / "detector"


@dataclass(eq=False, repr=False)
class Detector:
    """Tells which labels of a taxonomy each post reveals.

    Attributes:
        taxonomy: The labels that it was trained on, and so can find.
        training: How it was trained, as plain JSON values.
        foreign: A second model of the same labels. It scores the posts in its own languages.
    """

    taxonomy: Taxonomy
    features: Features
    head: TokenHead
    calibration: Calibration
    training: dict[str, Any] = field(default_factory=dict)
    foreign: "Detector | None" = None

    def __post_init__(self) -> None:
        self.head.cpu().double()
        self.calibration.cpu().double()
        make_forks_safe()

    @property
    def thresholds(self) -> "pd.Series[float]":
        """For each label, the probability above which it is predicted."""
        return pd.Series(self.calibration.thresholds.numpy(), self.taxonomy.labels)

    @property
    def aspects(self) -> tuple[str, ...]:
        """The labels that it can report as findings: all but `neutral`."""
        return tuple(label for label in self.taxonomy.labels if label != NEUTRAL)

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the languages that it checks; empty if it lets every language through."""
        return tuple(self._text_features.languages_)

    def with_thresholds(self, thresholds: float | Mapping[str, float]) -> Self:
        """A new detector with one threshold for every label, or with those of some replaced."""
        values = overridden(self.thresholds, thresholds)
        detector = copy(self)
        detector.calibration = deepcopy(self.calibration)
        detector.calibration.thresholds.copy_(torch.tensor(values.to_numpy()))
        return detector

    def with_precision(
        self, precision: float, texts: Posts, labels: Iterable[Iterable[str]] | pd.DataFrame
    ) -> Self:
        """A new detector with the lowest thresholds that reach a precision on labelled texts.

        Args:
            precision: The least fraction of the predictions of each label that must be right.
            texts: Posts that the detector was not trained on.
            labels: For each text the names of its labels; or a 0/1 column for each label, with
                NaN where it is unknown. A label that no text has keeps its threshold.
        """
        return self.with_thresholds(for_precision(precision, self.predict_proba(texts), labels))

    def extend(
        self,
        examples: Mapping[str, Iterable[str]],
        *,
        counterexamples: Iterable[str] = (),
        background: Iterable[str] | None = None,
    ) -> Self:
        """A new detector with more aspects. The scores of the others stay as they were.

        Args:
            examples: For each new aspect, posts that show it: at least 5, and about 15 work well.
            counterexamples: Posts that show none of them, such as false alarms that you have met.
            background: Ordinary posts to tell the examples from. A few may show a new aspect too.
                By default, 2,500 of the bundled posts.
        """
        from token_mtl.extension import extend  # noqa: PLC0415 (checking needs no solver)

        return extend(self, examples, counterexamples, background)

    def predict_proba(self, texts: Posts) -> pd.DataFrame:
        """A column for each label; NaN for a text that is empty or in another language."""
        return self.predict_prepared(self.prepare(texts))

    def prepare(self, texts: Posts) -> PreparedPosts:
        """The first half of `predict_proba`. It needs no GPU, so it can run in a worker process."""
        if isinstance(self.features, TextFeatures):
            _, frame, readable = self._checkable(texts)
            rows, outline = self._reader.outline(frame[readable])
        else:
            frame, readable = self.features.prepare(texts)
            rows, outline = frame[readable], None
        return PreparedPosts(frame.index, readable, extract_rows(self, rows), outline)

    def predict_prepared(self, posts: PreparedPosts) -> pd.DataFrame:
        """The second half of `predict_proba`, which runs the encoder."""
        log_odds = score_rows(self, posts.parts)
        probabilities = np.full((len(posts.index), len(self.taxonomy.labels)), np.nan)
        if posts.outline is None:
            probabilities[posts.readable] = expit(log_odds)
        else:
            probabilities[posts.readable] = self._reader.probabilities(posts.outline, log_odds)
        return pd.DataFrame(probabilities, posts.index, list(self.taxonomy.labels))

    def predict(self, texts: Posts) -> list[list[str] | None]:
        """For each text its labels, likeliest first; None if it could not be checked.

        `neutral` is listed only where nothing else is.
        """
        return self.decide(self.predict_proba(texts))

    def decide(self, probabilities: pd.DataFrame) -> list[list[str] | None]:
        """`predict`, from the result of `predict_proba`."""
        values = probabilities[list(self.taxonomy.labels)].to_numpy()
        found = values > self.thresholds.to_numpy()
        labels = np.array(self.taxonomy.labels, object)
        found &= (labels != NEUTRAL) | (found.sum(1, keepdims=True) == 1)
        rows, columns = found.nonzero()
        ranked = labels[columns[np.lexsort((-values[rows, columns], rows))]].tolist()
        bounds = pairwise([0, *found.sum(1).cumsum().tolist()])
        return [
            None if unchecked else ranked[start:end]
            for (start, end), unchecked in zip(bounds, np.isnan(values[:, 0]), strict=True)
        ]

    def explain(self, texts: Posts) -> list[Result]:
        """For each text the aspects found, each with its probability and its places."""
        given, frame, readable = self._checkable(texts)
        reader = self._reader
        read = iter(reader.findings(frame[readable]))
        results = []
        for text, plain, was_read in zip(given, frame["text"], readable, strict=True):
            status: Status
            if was_read:
                findings = next(read)
                status = "found" if findings else "nothing_found"
            else:
                findings = reader.identifiers_alone(plain)
                status = "empty" if is_empty(plain) else "other_language"
            results.append(Result(status, in_original(findings, plain, text)))
        return results

    def redact(
        self,
        texts: Posts,
        aspects: Iterable[str] | None = None,
        severity: Severity = "mild",
        replacement: str = "[removed]",
    ) -> list[str | None]:
        """Each text with the places that show an aspect replaced; None if it could not be checked.

        Args:
            aspects: Those to remove; by default all.
            severity: Remove only the aspects that are at least this severe.
            replacement: What stands in each place. It does not name the aspect, as that would
                reveal it.
        """
        if isinstance(aspects, str):
            raise TypeError(f"expected a list of aspects, as in [{aspects!r}]")
        named = self.aspects if aspects is None else list(aspects)
        check_labels(named, self.aspects)
        chosen = at_least(severity, named)
        given, frame, readable = self._checkable(texts)
        checked = list(compress(given, readable))
        places = iter(places_to_remove(self._reader, frame[readable], checked, chosen))
        return [
            replaced(text, next(places), lambda _: replacement) if was_read else None
            for text, was_read in zip(given, readable, strict=True)
        ]

    def save(self, folder: str | PathLike[str]) -> None:
        """Write `model.safetensors` in the folder."""
        model_file.write(Path(folder).expanduser(), contents_of(self))

    @classmethod
    def fit(
        cls,
        texts: Posts,
        labels: "Labels",
        *,
        taxonomy: Taxonomy | None = None,
        features: Features | None = None,
        solver: "Solver | None" = None,
        n_latent: int | None = None,
        validation: "tuple[Posts, Labels] | None" = None,
        background: bool | Sequence[str] = True,
        exclude: Iterable[str] = (),
        device: Device = None,
        run: "TrainingRun | None" = None,
        verbose: bool = False,
    ) -> Self:
        """Train a detector on labelled posts, as `train.py` does.

        Copies of a text are merged, and a label that no post has is left out.

        Args:
            texts: The posts, or a data frame of ready-made features.
            labels: For each post, a list of its labels. Or a table with a column for each label,
                from 0 for no to 1 for yes, and NaN for unknown.
            taxonomy: The group of each label, and the names of an array's columns. By default,
                the `default_taxonomy` of the labels.
            features: The features to compute; a copy is fitted. By default `TextFeatures()`.
            solver: An `AlternatingSolver`, which is the default, or a `GradientSolver`.
            n_latent: The number of latent features; None gives one per label.
            validation: Texts and labels on which the gradient solver stops and calibrates. By
                default, 15% of the posts.
            background: Texts to add as examples of no label. True adds some bundled posts if
                almost every post has a label, and False adds none.
            exclude: Texts that must not be trained on, such as those of a test set.
            device: For the encoder and the solver. None picks a GPU if there is one.
            run: For checkpoints, a logger or several processes.
            verbose: Print the progress, and any change to the rows or labels.
        """
        from token_mtl.training.fitting import fit_detector  # noqa: PLC0415 (checking needs none)

        parts = fit_detector(
            texts, labels, taxonomy=taxonomy, features=features, solver=solver, n_latent=n_latent,
            validation=validation, background=background, exclude=exclude, device=device, run=run,
            verbose=verbose,
        )  # fmt: skip
        return cls(*parts)

    @classmethod
    def load(cls, folder: str | PathLike[str] | None = None, device: Device = None) -> Self:
        """Open a saved model.

        Args:
            folder: The model's folder, or a Hugging Face repository as `owner/name` or
                `owner/name@revision`. None opens the ready-made detector.
            device: Where the encoder runs. None picks a GPU if one works.
        """
        if device is not None:
            pick_encoder_device(device)  # Report a wrong one now, not at the first post.
        with model_file.read(model_file.locate(READY_MADE if folder is None else folder)) as saved:
            return restore(cls, saved, device)

    def fingerprint(self) -> str:
        """A digest of all that `save` would write. It is the same in every process."""
        return contents_of(self).checksum()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle as the saved model does, so that equal detectors give equal bytes."""
        return restore, (type(self), contents_of(self), getattr(self.features, "device", None))

    def __copy__(self) -> Self:
        return replace(self)

    @property
    def _text_features(self) -> TextFeatures:
        if not isinstance(self.features, TextFeatures):
            raise TokenError("this model reads ready-made features, not text")
        return self.features

    @property
    def _reader(self) -> Reader:
        thresholds = self.calibration.thresholds.numpy()
        return Reader(
            self.taxonomy.labels, thresholds, self._text_features.splitter, self._log_odds
        )

    def _checkable(self, texts: Posts) -> tuple[list[str], pd.DataFrame, NDArray[np.bool_]]:
        """The texts as given, the posts in plain letters, and which of them can be read."""
        features = self._text_features
        frame = as_frame(texts)
        given = frame["text"].tolist()
        return given, *features.prepare(frame.assign(text=list(map(plain_letters, given))))

    def _log_odds(self, rows: pd.DataFrame) -> NDArray[np.float64]:
        return score_rows(self, extract_rows(self, rows))
