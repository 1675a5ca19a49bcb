"""New aspects for a trained detector, from a few examples of each.

The detector's features stay as they are. Each new aspect gets a latent feature of its own, so the
scores of the others do not change and a post is still encoded only once.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from token_mtl.calibration import Calibration
from token_mtl.design import Design
from token_mtl.errors import TrainingDataError
from token_mtl.features.plain_letters import plain_letters
from token_mtl.features.text import TextFeatures
from token_mtl.head import TokenHead
from token_mtl.solver.fit import AlternatingFit
from token_mtl.solver.settings import AlternatingSolver
from token_mtl.taxonomy import Taxonomy
from token_mtl.training.examples import normalise_spaces
from token_mtl.training.model import TokenModel

if TYPE_CHECKING:
    from token_mtl.detector import Detector

D = TypeVar("D", bound="Detector")

GROUP = "own"
FEWEST_EXAMPLES = 5

_BUNDLED_FILES = [
    Path(__file__).parent / "data" / f"{x}.jsonl" for x in ("posts", "extended_posts")
]
_BACKGROUND_SIZE = 2500
_FEWEST_BACKGROUND = 100
_RIDGE = 0.005  # for features with a total variance of 1
_LEAST_MU = 1e-6  # The solver needs it above 0.
_MISS_COST = 4
_SUSPECT_QUANTILE = 0.25


def extend(
    detector: D,
    examples: Mapping[str, Iterable[str]],
    counterexamples: Iterable[str],
    background: Iterable[str] | None,
) -> D:
    """See `Detector.extend`."""
    features = detector.features
    if not isinstance(features, TextFeatures):
        raise TrainingDataError("only a model of text can be extended")
    given = _given_labels(examples, counterexamples, detector.taxonomy)
    posts, readable = features.prepare(given.index)
    if not readable.all():
        raise TrainingDataError(
            "an example is empty or in a language that this model does not check: "
            f"{given.index[int(readable.argmin())][:60]!r}"
        )
    others = _background(features, background)
    rows = pd.concat([posts, others[~others["text"].isin(given.index)]], ignore_index=True)
    labels = given.reset_index(drop=True).reindex(rows.index)
    if not detector.foreign:
        return _with_aspects(detector, rows, labels)

    # The multilingual model reads English too, so English examples serve every language.
    own = ~rows["language"].isin(detector.foreign.languages)
    _check_counts(labels[own], f" in the language {features.languages_[0]!r}")
    extended = _with_aspects(detector, rows[own], labels[own])
    extended.foreign = _with_aspects(detector.foreign, rows, labels)
    return extended


def fit_aspects(X: Design, Y: Tensor) -> TokenModel:
    """A calibrated model of the labels Y, which are NaN for background posts.

    Those are presumed to have no label, but some will. The ones that score as high as the examples
    are left out of a second fit, or they would count as false alarms and push the threshold up.
    """
    is_given, shown = ~Y.isnan().any(1), Y == 1
    scores = _solve(X, shown)[1]
    typical = torch.where(shown, scores, torch.nan).nanquantile(_SUSPECT_QUANTILE, dim=0)
    kept = is_given | (scores < typical).all(1)
    return _solve(X[kept.numpy()], shown[kept])[0]


def _solve(X: Design, Y: Tensor) -> tuple[TokenModel, Tensor]:
    """The model, and each row's scores had it been left out.

    With so few examples, held-out scores cannot choose the penalties, so they are fixed.
    """
    n_labels = Y.shape[1]
    model = TokenModel(TokenHead.zeros(X.width, [GROUP] * n_labels).double())
    variance = float(X.dense.var(0).sum()) + X.sparse.power(2).sum() / len(X)
    solver = AlternatingSolver(beta=0, gamma=0, mu=_LEAST_MU, alpha=_RIDGE * variance)
    solution = AlternatingFit(solver, model.head.membership, n_labels).solve(X, Y)
    model.set_parameters(solution.parameters)
    model.calibration.fit(solution.held_out_scores, solution.Y, _MISS_COST)
    return model, solution.held_out_scores


def _with_aspects(detector: D, rows: pd.DataFrame, labels: pd.DataFrame) -> D:
    added = fit_aspects(detector.features.design(rows), torch.tensor(labels.to_numpy(float)))
    groups = detector.taxonomy.to_dict()
    taxonomy = Taxonomy(groups | {GROUP: [*groups.get(GROUP, []), *labels.columns]})
    columns = pd.Index([*detector.taxonomy.labels, *labels.columns])
    order = columns.get_indexer(pd.Index(taxonomy.labels))

    old, new = detector.head, added.head
    weights = {
        "L": torch.cat([old.L, new.L], dim=1),
        "S": torch.block_diag(old.S, new.S)[:, order],
        "intercept": torch.cat([old.intercept, new.intercept])[order],
    }
    head = TokenHead.zeros(len(old.L), taxonomy.groups, len(weights["S"])).double()
    head.load_state_dict(weights)
    calibration, new_maps = Calibration(len(order)), added.calibration.state_dict()
    calibration.load_state_dict(
        {
            name: torch.cat([values, new_maps[name]])[order]
            for name, values in detector.calibration.state_dict().items()
        }
    )
    training = dict(detector.training)
    training["added_aspects"] = [*training.get("added_aspects", []), *labels.columns]
    return replace(
        detector, taxonomy=taxonomy, head=head, calibration=calibration, training=training
    )


def _given_labels(
    examples: Mapping[str, Iterable[str]], counterexamples: Iterable[str], known: Taxonomy
) -> pd.DataFrame:
    """A 0/1 column for each new aspect, with the distinct texts as the index."""
    if not isinstance(examples, Mapping):
        raise TypeError("expected examples by aspect, as in {'pets': ['My cat is ill', ...]}")
    if not examples:
        raise TrainingDataError("there is no aspect to add")
    taken = {label.casefold() for label in known.labels}
    columns = {}
    for name, texts in examples.items():
        if not isinstance(name, str) or not name or name != name.strip() or "|" in name:
            raise TrainingDataError(
                f"{name!r} cannot name an aspect: use text with no | and no space at either end"
            )
        if name.casefold() in taken:
            raise TrainingDataError(f"there is an aspect named {name!r} already")
        taken.add(name.casefold())
        columns[name] = dict.fromkeys(_plain(texts, f"the examples of {name!r}"), 1.0)
    labels = pd.DataFrame(columns, dtype=float)
    _check_counts(labels)
    negatives = pd.Index(_plain(counterexamples, "the counterexamples")).unique()
    if both := list(negatives.intersection(labels.index)):
        raise TrainingDataError(f"{both[0][:60]!r} is both an example and a counterexample")
    return labels.reindex([*labels.index, *negatives]).fillna(0)


def _plain(texts: Iterable[str], what: str) -> list[str]:
    listed = None if isinstance(texts, str) else list(texts)
    if listed is None or not all(isinstance(text, str) for text in listed):
        raise TypeError(f"{what} must be a list of texts")
    return [normalise_spaces(plain_letters(text)) for text in listed]


def _check_counts(labels: pd.DataFrame, which: str = "") -> None:
    for name, count in labels.sum().items():
        if count < FEWEST_EXAMPLES:
            raise TrainingDataError(
                f"{name!r} needs at least {FEWEST_EXAMPLES} different examples{which}, and has "
                f"{count:.0f}; about 15 work well"
            )


def _background(features: TextFeatures, given: Iterable[str] | None) -> pd.DataFrame:
    """Posts that the model can read, most of which show none of the new aspects."""
    texts = _bundled_posts() if given is None else _plain(given, "the background")
    posts, readable = features.prepare(list(dict.fromkeys(texts)))
    if readable.sum() < _FEWEST_BACKGROUND:
        raise TrainingDataError(
            f"extending needs a background of at least {_FEWEST_BACKGROUND} ordinary posts in this "
            f"model's languages, and has {readable.sum()}"
        )
    return posts[readable]


def _bundled_posts() -> Sequence[str]:
    lines = [line for path in _BUNDLED_FILES for line in path.read_bytes().splitlines()]
    chosen = np.random.default_rng(0).choice(len(lines), _BACKGROUND_SIZE, replace=False)
    return [json.loads(lines[index])["text"] for index in chosen]
