"""From rows to a `Detector`: the alternating solver, and after it perhaps the gradient solver."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import torch
from hydra.utils import instantiate
from omegaconf import DictConfig, OmegaConf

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
from token_mtl.training.batches import SimilarLengths, batch_loader
from undershare.dataset import Dataset
from undershare.errors import InputError
from undershare.tasks.lightning import Stages
from undershare.tasks.token_data import Split


@dataclass(frozen=True)
class Plan:
    """The `solver` and `model` configs, checked."""

    n_latent: int | None
    start: AlternatingSolver
    gradient: GradientSolver | None = None
    finetune: int | str = 0
    batch_size: int = 0

    @classmethod
    def of(cls, config: DictConfig) -> Self:
        n_latent = config.model.n_latent
        if n_latent is not None:
            check_count("model.n_latent", n_latent, 1)
        solver: Any = OmegaConf.to_container(config.solver, resolve=True)
        if "start" not in solver:
            return cls(n_latent, _build(solver))
        start, finetune, batch_size = map(solver.pop, ("start", "finetune", "batch_size"))
        check_count("solver.batch_size", batch_size, 1)
        finetune = "all" if finetune is True else finetune
        if finetune != "all":
            check_count("solver.finetune, unless it is all,", finetune, 0)
        return cls(n_latent, _build(start), _build(solver), finetune, batch_size)


def fit_detector(plan: Plan, split: Split, features: Features, stages: Stages) -> Detector:
    rows, taxonomy = split.train, split.train.taxonomy
    _check(plan, split, features)
    X, Y = features.fit_design(rows.inputs), torch.tensor(rows.targets())
    # Only for the start: an unknown label stands at its mean, which favours neither answer.
    filled = torch.where(Y.isnan(), Y.nanmean(0), Y)
    module = TokenModule(TokenHead(X.width, taxonomy.groups, plan.n_latent), plan.start)
    loader = batch_loader(X, filled, list(X.batches()))
    summary = stages.fit("alternating", module, loader, configured=not plan.gradient)
    penalties = ", ".join(f"{name}={value:.3g}" for name, value in summary["penalties"].items())
    print(
        f"Fitted {X.width:,} features in {summary['rounds']} rounds, with {penalties}", flush=True
    )
    if plan.gradient and split.validation:
        module, summary = _descend(plan, module, features, stages, (rows, X), split.validation)
        best = f"epoch {summary['best_epoch']}" if summary["best_epoch"] else "the start"
        precision = summary["validation_map"]
        print(f"Kept {best}, with a validation mean average precision of {precision:.3f}")
    training = summary | {"data": split.origins}
    return Detector(taxonomy, features, module.head, module.calibration, training)


def _descend(
    plan: Plan,
    start: TokenModule,
    features: Features,
    stages: Stages,
    train: tuple[Dataset, Design],
    validation: Dataset,
) -> tuple[TokenModule, dict[str, Any]]:
    assert plan.gradient
    network = None
    if plan.finetune and isinstance(features, TextFeatures):
        from token_mtl.training.finetuning import TunableEncoder  # noqa: PLC0415 (takes seconds)

        network = TunableEncoder(features, plan.finetune)
    loaders = []
    for rows, X in (train, (validation, features.design(features.prepare(validation.inputs)[0]))):
        posts = network and network.tokenise(list(features.prepare(rows.inputs)[0]["text"]), X)
        lengths = posts.lengths() if posts else np.ones(len(X), int)
        batches = SimilarLengths(lengths, plan.batch_size, plan.gradient.seed)
        loaders.append(batch_loader(posts or X, torch.tensor(rows.targets()), batches))
    module = start.continued(plan.gradient, network)
    summary = stages.fit(
        "gradient", module, loaders[0], loaders[1], half_precision=network is not None
    )
    if network and isinstance(features, TextFeatures):
        features.sentence_encoder.tune(network.tuned_weights())
    return module, summary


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
        raise ValueError(f"solver: {error}") from error
