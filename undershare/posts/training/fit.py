"""From rows to a `Detector`: the alternating solver, and after it perhaps the gradient solver."""

import hashlib
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import torch
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf
from torch.utils.data import DataLoader

from token_mtl import (
    AlternatingSolver,
    Detector,
    GradientSolver,
    TextFeatures,
    TokenHead,
    TokenModule,
)
from token_mtl.design import Design
from token_mtl.detector import Features
from token_mtl.solver.fit import check_count
from token_mtl.solver.team import Team
from token_mtl.training.batches import SimilarLengths, batch_loader
from undershare.errors import InputError, UsageError
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.splits import Split
from undershare.posts.training.lightning import Stages

if TYPE_CHECKING:
    from token_mtl.training.finetuning import TunableEncoder


@dataclass(frozen=True)
class Plan:
    """The `solver` and `model` configs, checked."""

    n_latent: int | None
    start: AlternatingSolver
    gradient: GradientSolver | None = None
    finetune: int | str = 0
    rank: int | None = None
    batch_size: int = 0

    @classmethod
    def of(cls, config: DictConfig) -> Self:
        n_latent = config.model.n_latent
        if n_latent is not None:
            check_count("model.n_latent", n_latent, 1)
        solver: Any = OmegaConf.to_container(config.solver, resolve=True)
        if "start" not in solver:
            return cls(n_latent, _build(solver))
        own = "start", "finetune", "rank", "batch_size"
        start, finetune, rank, batch_size = map(solver.pop, own)
        if rank is not None:
            check_count("solver.rank", rank, 1)
        check_count("solver.batch_size", batch_size, 1)
        finetune = "all" if finetune is True else finetune
        if finetune != "all":
            check_count("solver.finetune, unless it is all,", finetune, 0)
        return cls(n_latent, _build(start), _build(solver), finetune, rank, batch_size)


def fit_detector(plan: Plan, split: Split, features: Features, stages: Stages) -> Detector:
    rows, taxonomy, team = split.train, split.train.taxonomy, stages.team
    _check(plan, split, features)
    X, Y = features.fit_design(rows.inputs), torch.tensor(rows.targets())
    # Only for the start: an unknown label stands at its mean, which favours neither answer.
    filled = torch.where(Y.isnan(), Y.nanmean(0), Y)
    module = TokenModule(TokenHead(X.width, taxonomy.groups, plan.n_latent), plan.start)
    name = _name("alternating", X, rows, plan.n_latent, replace(plan.start, max_rounds=1))
    loader = batch_loader(X, filled, list(X.batches()), team)
    summary = stages.fit(name, module, loader, last=not plan.gradient)
    chosen = ", ".join(f"{name}={value:.3g}" for name, value in summary["penalties"].items())
    print(f"Fitted {X.width:,} features in {summary['rounds']} rounds, with {chosen}", flush=True)

    if plan.gradient and split.validation:
        network = _tunable(features, plan)
        X_held = features.design(split.validation.inputs)
        train = _shuffled(rows, X, network, plan.batch_size, plan.gradient.seed, team)
        validation = _shuffled(split.validation, X_held, network, plan.batch_size, 0, team)
        module = module.continued(plan.gradient, network)
        name = _name("gradient", X_held, split.validation, name, plan)
        summary = {"converged": summary["converged"]} | stages.fit(name, module, train, validation)
        if network and isinstance(features, TextFeatures):
            tuned = features.sentence_encoder.with_tuning(network.tuned_weights())
            features.sentence_encoder = tuned
        best = f"epoch {summary['best_epoch']}" if summary["best_epoch"] else "the start"
        precision = summary["validation_map"]
        print(f"Kept {best}, with a validation mean average precision of {precision:.3f}")
    training = summary | {"data": split.origins}
    return Detector(taxonomy, features, module.head, module.calibration, training)


def _tunable(features: Features, plan: Plan) -> "TunableEncoder | None":
    if not (plan.finetune and isinstance(features, TextFeatures)):
        return None
    from token_mtl.training.finetuning import TunableEncoder  # noqa: PLC0415 (takes seconds)

    return TunableEncoder(features, plan.finetune, plan.rank)


def _shuffled(
    rows: Dataset,
    X: Design,
    network: "TunableEncoder | None",
    batch_size: int,
    seed: int,
    team: Team,
) -> DataLoader[Any]:
    posts = network.tokenise(list(rows.inputs["text"]), X) if network else None
    batches = SimilarLengths(posts.lengths() if posts else np.ones(len(X), int), batch_size, seed)
    return batch_loader(posts or X, torch.tensor(rows.targets()), batches, team)


def _name(stage: str, X: Design, rows: Dataset, *settings: object) -> str:
    """Changes with the features, the labels and the settings."""
    digest = hashlib.sha256(repr((rows.taxonomy, settings)).encode())
    for array in (X.dense.numpy(), X.sparse.data, X.sparse.indices, rows.targets()):
        digest.update(np.ascontiguousarray(array).data)
    return f"{digest.hexdigest()[:16]}-{stage}"


def _check(plan: Plan, split: Split, features: Features) -> None:
    path = split.train.path
    if not plan.gradient and np.isnan(split.train.targets()).any():
        raise InputError(path, "some labels are unknown, which needs solver=gradient")
    if plan.gradient and not (split.validation and (split.validation.targets() == 1).any()):
        raise InputError(path, "solver=gradient needs labelled rows to validate on")
    if plan.finetune and not (isinstance(features, TextFeatures) and features.encoder):
        raise InputError(path, "solver.finetune needs text and features.encoder")


def _build(settings: dict[str, Any]) -> Any:
    try:
        return instantiate(settings, _partial_=True, _convert_="all")()
    except TypeError as error:
        raise UsageError(f"solver: {error}") from error
