"""The steps of `Detector.fit`: choose the rows, compute their features, and run the solvers."""

import copy
import hashlib
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor

from token_mtl.calibration import Calibration
from token_mtl.design import Design
from token_mtl.devices import Device, pick_device
from token_mtl.encoders.sharded import ShardedEncoder
from token_mtl.errors import TokenError
from token_mtl.features.posts import SPARSE_FEATURES, Posts, as_frame
from token_mtl.features.table import TableFeatures
from token_mtl.features.text import TextFeatures
from token_mtl.head import TokenHead
from token_mtl.solver.fit import AlternatingFit
from token_mtl.solver.settings import (
    AlternatingSolver,
    GradientSolver,
    Solver,
    check_count,
    solver_to_dict,
)
from token_mtl.taxonomy import Taxonomy
from token_mtl.training.batches import SimilarLengths, batch_loader
from token_mtl.training.examples import Examples, Labels
from token_mtl.training.model import TokenModel
from token_mtl.training.run import TrainingRun
from token_mtl.training.selection import Selection, select_rows

Features = TextFeatures | TableFeatures

# A fit to fewer rows times features ends sooner than Lightning is imported: it needs no checkpoint.
_QUICK_FIT_CELLS = 10**6


class DetectorParts(NamedTuple):
    taxonomy: Taxonomy
    features: Features
    head: TokenHead
    calibration: Calibration
    training: dict[str, Any]


def fit_detector(
    texts: Posts,
    labels: Labels,
    *,
    taxonomy: Taxonomy | None,
    features: Features | None,
    solver: Solver | None,
    n_latent: int | None,
    validation: tuple[Posts, Labels] | None,
    background: bool | Sequence[str],
    exclude: Iterable[str],
    device: Device,
    run: TrainingRun | None,
    verbose: bool,
) -> DetectorParts:
    """See `Detector.fit`."""
    solver, run = solver or AlternatingSolver(), run or TrainingRun()
    features = _default_features(texts) if features is None else copy.copy(features)
    is_text = isinstance(features, TextFeatures)
    if n_latent is not None:
        check_count("n_latent", n_latent, 1)
    if isinstance(solver, GradientSolver) and solver.finetune and not _has_encoder(features):
        raise TokenError("solver.finetune needs text and features.encoder")

    def examples(inputs: Any, marks: Labels) -> Examples:
        return Examples.of(as_frame(inputs) if is_text else inputs, marks, taxonomy)

    held_out = examples(*validation) if validation else None
    rows = select_rows(
        examples(texts, labels), held_out, taxonomy, solver, is_text, background, exclude
    )
    say = partial(print, flush=True) if verbose else _say_nothing
    for line in rows.describe():
        say(line)
    if isinstance(features, TextFeatures) and device is not None:
        features.device = device
    run.log_settings({"solver": solver_to_dict(solver), "n_latent": n_latent})
    solver_device = pick_device(device)
    with torch.random.fork_rng([solver_device] if solver_device.type == "cuda" else []):
        model, summary = _Stages(rows, features, n_latent, solver_device, run, say).fit(solver)
    training = summary | rows.summary()
    return DetectorParts(rows.taxonomy, features, model.head, model.calibration, training)


@dataclass
class _Stages:
    """The alternating solver, and after it perhaps the gradient solver."""

    rows: Selection
    features: Features
    n_latent: int | None
    device: torch.device
    run: TrainingRun
    say: Callable[..., None]

    def fit(self, solver: Solver) -> tuple[TokenModel, dict[str, Any]]:
        X = self._fit_features()
        if isinstance(solver, GradientSolver):
            return self._by_gradient(X, solver)
        wants_checkpoints = self.run.output is not None and len(X) * X.width > _QUICK_FIT_CELLS
        if wants_checkpoints or self.run.needs_lightning:
            return self._alternate(X, solver, last_stage=True)
        model = TokenModel(self._head(X)).to(self.device)
        fit = AlternatingFit(solver, model.head.membership, len(model.head.S))
        solution = fit.solve(X.to(self.device), _targets(self.rows.train).to(self.device))
        model.set_solution(solution)
        return model, self._announced(X, solution.report.summary())

    def _fit_features(self) -> Design:
        """Each rank embeds a part of the posts. The fitted features work without the others."""
        features, processes = self.features, self.run.processes
        if not (isinstance(features, TextFeatures) and features.encoder and processes.size > 1):
            return features.fit_design(self.rows.train.inputs)
        setting, encoder = features.encoder, features.sentence_encoder
        features.encoder = ShardedEncoder(encoder, processes)
        X = features.fit_design(self.rows.train.inputs)
        features.encoder, features.sentence_encoder = setting, encoder
        return X

    def _alternate(
        self, X: Design, solver: AlternatingSolver, last_stage: bool
    ) -> tuple[Any, dict[str, Any]]:
        from token_mtl.training.module import TokenModule  # noqa: PLC0415 (imports Lightning)

        Y = _targets(self.rows.train)
        # For the gradient solver's start, an unknown label is replaced by that label's mean.
        filled = torch.where(Y.isnan(), Y.nanmean(0), Y)
        module = TokenModule(self._head(X), solver)
        loader = batch_loader(X, filled, list(X.batches()), self.run.processes)
        name = self._checkpoint_name("alternating", X, Y, replace(solver, max_rounds=1))
        summary = self.run.fit(name, module, [loader], self.device, last_stage)
        return module, self._announced(X, summary)

    def _by_gradient(self, X: Design, solver: GradientSolver) -> tuple[TokenModel, dict[str, Any]]:
        features, train, validation = self.features, self.rows.train, self.rows.validation
        assert validation is not None
        start, started = self._alternate(X, solver.start, last_stage=False)
        network = None
        if solver.finetune and isinstance(features, TextFeatures):
            from token_mtl.training.finetuning import TunableEncoder  # noqa: PLC0415 (slow)

            network = TunableEncoder(features, solver.finetune, solver.rank, solver.dropout)
        X_validation, loaders = features.design(validation.inputs), []
        for rows, design, seed in ((train, X, solver.seed), (validation, X_validation, 0)):
            posts = network.tokenise(list(rows.inputs["text"]), design) if network else None
            lengths = posts.lengths() if posts else np.ones(len(rows), int)
            batches = SimilarLengths(lengths, solver.batch_size, seed)
            loaders.append(
                batch_loader(posts or design, _targets(rows), batches, self.run.processes)
            )
        trained_on = self._checkpoint_name("", X, _targets(train))
        name = self._checkpoint_name(
            "gradient", X_validation, _targets(validation), trained_on, solver
        )
        module = start.continued(solver, network)
        summary = self.run.fit(name, module, loaders, self.device)
        if network and isinstance(features, TextFeatures):
            tuned = network.tuned_weights()
            features.sentence_encoder = features.sentence_encoder.with_tuning(tuned)
        best = f"epoch {summary['best_epoch']}" if summary["best_epoch"] else "the start"
        precision = summary["validation_map"]
        self.say(f"Kept {best}, with a validation mean average precision of {precision:.3f}")
        return module, {"converged": started["converged"]} | summary

    def _head(self, X: Design) -> TokenHead:
        return TokenHead.zeros(X.width, self.rows.taxonomy.groups, self.n_latent)

    def _announced(self, X: Design, summary: dict[str, Any]) -> dict[str, Any]:
        chosen = ", ".join(f"{name}={value:.3g}" for name, value in summary["penalties"].items())
        self.say(f"Fitted {X.width:,} features in {summary['rounds']} rounds, with {chosen}")
        return summary

    def _checkpoint_name(self, stage: str, X: Design, Y: Tensor, *settings: object) -> str:
        """It changes with the features, the labels and the settings."""
        digest = hashlib.sha256(repr((self.rows.taxonomy, self.n_latent, settings)).encode())
        for array in (X.dense.numpy(), X.sparse.data, X.sparse.indices, Y.numpy()):
            digest.update(np.ascontiguousarray(array).data)
        return f"{digest.hexdigest()[:16]}-{stage}"


def _default_features(texts: Posts) -> Features:
    """A data frame without text is a table of ready-made features."""
    if not isinstance(texts, pd.DataFrame) or "text" in texts:
        return TextFeatures()
    others = texts.select_dtypes(exclude=["number", "bool", "category"]).columns
    return TableFeatures() if set(others) <= {SPARSE_FEATURES} else TextFeatures()


def _has_encoder(features: Features) -> bool:
    return isinstance(features, TextFeatures) and bool(features.encoder)


def _targets(rows: Examples) -> Tensor:
    return torch.tensor(rows.labels.to_numpy(np.float32))


def _say_nothing(line: str) -> None:
    pass
