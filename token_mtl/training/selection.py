"""Which rows and labels a detector is trained on."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any

import numpy as np

from token_mtl.errors import TrainingDataError
from token_mtl.solver.settings import GradientSolver, Solver
from token_mtl.taxonomy import Taxonomy
from token_mtl.training import negatives
from token_mtl.training.examples import Examples, default_taxonomy, normalise_spaces

_VALIDATION_FRACTION = 0.15


@dataclass
class Selection:
    """The rows to train and validate on, and how they differ from those that were given."""

    train: Examples
    validation: Examples | None
    taxonomy: Taxonomy
    merged_copies: int = 0
    background_posts: int = 0
    unknown_as_no: list[str] = field(default_factory=list)
    never_true: list[str] = field(default_factory=list)
    never_false: list[str] = field(default_factory=list)

    def describe(self) -> Iterator[str]:
        if self.merged_copies:
            yield f"Merged, as they repeat another row's text: {self.merged_copies:,} rows"
        if self.unknown_as_no:
            yield f"Unknown is taken as no, as too few rows say no: {self.unknown_as_no}"
        if self.background_posts:
            yield f"Added as examples of no label: {self.background_posts:,} background posts"
        if self.never_true:
            yield f"Left out, as no training row has them: {self.never_true}"
        if self.never_false:
            yield f"Left out, as every training row has them: {self.never_false}"
        sizes = f"labels: {len(self.taxonomy.labels)}, groups: {len(set(self.taxonomy.groups))}"
        yield f"Training on {len(self.train):,} rows ({sizes})"

    def summary(self) -> dict[str, Any]:
        changes = {"background_posts": self.background_posts, "unknown_as_no": self.unknown_as_no}
        return {name: value for name, value in changes.items() if value}


def select_rows(
    train: Examples,
    validation: Examples | None,
    taxonomy: Taxonomy | None,
    solver: Solver,
    is_text: bool,
    background: bool | Sequence[str],
    exclude: Iterable[str],
) -> Selection:
    """Merge copies, see to it that every label has examples both ways, and hold some out."""
    given, by_gradient = len(train), isinstance(solver, GradientSolver)
    if validation and not by_gradient:
        raise TrainingDataError("only the gradient solver takes validation rows")
    if not (train.labels > 0).any(axis=None):
        raise TrainingDataError("no training row has a label")
    rows = Selection(train, validation, taxonomy or default_taxonomy(train.labels.columns))
    _check_names(train, rows.taxonomy)
    if is_text:  # Rows of ready-made features may coincide by nature, and all stay.
        rows.train = train.merge_copies()
        rows.merged_copies = given - len(rows.train)
    rng = np.random.default_rng(solver.seed)
    if by_gradient and validation is None:
        held = rng.permutation(len(rows.train)) < _VALIDATION_FRACTION * len(rows.train)
        rows.train, rows.validation = rows.train[~held], rows.train[held]
    unseen: set[str] = set()
    if is_text:
        validated = rows.validation.inputs["text"] if rows.validation else ()
        unseen = set(map(normalise_spaces, [*exclude, *validated]))
        excluded = rows.train.inputs["text"].map(normalise_spaces).isin(unseen)
        rows.train = rows.train[~excluded.to_numpy(bool)]

    # A label without examples would come out as confidently absent from every post.
    rows.never_true = _drop_labels(rows, ~(rows.train.labels > 0).any())
    rows.unknown_as_no = negatives.labels_without_negatives(rows.train.labels)
    _take_unknown_as_no(rows)
    if is_text and _wants_background(rows.train, background):
        texts = None if isinstance(background, bool) else background
        _add_background(rows, negatives.background_posts(rows.train, texts, unseen, solver.seed))
    rows.never_false = _drop_labels(rows, ~(rows.train.labels < 1).any())
    _check_enough(rows, by_gradient)
    return rows


def _check_names(train: Examples, taxonomy: Taxonomy) -> None:
    unknown = [name for name in train.labels.columns if name not in taxonomy.labels]
    if unknown:
        near = get_close_matches(unknown[0], taxonomy.labels, n=1)
        hint = f" (did you mean {near[0]!r}?)" if near else ""
        raise TrainingDataError(
            f"{unknown[0]!r} is not in the taxonomy{hint}; pass a taxonomy with it"
        )


def _drop_labels(rows: Selection, unwanted: Any) -> list[str]:
    """`unwanted` is True or False for each label. Returns the names of those that it drops."""
    if len(rows.train) < 2 or unwanted.all():
        raise TrainingDataError("training needs rows with a label and rows without it")
    rows.taxonomy = rows.taxonomy.subset(list(unwanted.index[~unwanted]))
    rows.train = rows.train.with_labels(rows.taxonomy.labels)
    if rows.validation:
        rows.validation = rows.validation.with_labels(rows.taxonomy.labels)
    return list(unwanted.index[unwanted])


def _take_unknown_as_no(rows: Selection) -> None:
    zeros = dict.fromkeys(rows.unknown_as_no, 0.0)
    rows.train = Examples(rows.train.inputs, rows.train.labels.fillna(zeros))
    if rows.validation:
        rows.validation = Examples(rows.validation.inputs, rows.validation.labels.fillna(zeros))


def _wants_background(train: Examples, background: bool | Sequence[str]) -> bool:
    if isinstance(background, bool):
        return background and negatives.lacks_neutral_posts(train.labels)
    return True


def _add_background(rows: Selection, posts: Examples) -> None:
    """The validation rows set the thresholds, so they get their part of the posts."""
    rows.background_posts = len(posts)
    if rows.validation:
        fraction = len(rows.validation) / (len(rows.validation) + len(rows.train))
        held = np.arange(len(posts)) < fraction * len(posts)
        rows.validation, posts = rows.validation + posts[held], posts[~held]
    rows.train += posts


def _check_enough(rows: Selection, by_gradient: bool) -> None:
    if not by_gradient and rows.train.labels.isna().any(axis=None):
        raise TrainingDataError("some labels are unknown, which needs solver=gradient")
    if by_gradient and not (rows.validation and (rows.validation.labels == 1).any(axis=None)):
        raise TrainingDataError("the gradient solver needs labelled rows to validate on")
