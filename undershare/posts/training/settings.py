"""From the `features`, `solver`, `trainer` and `logger` configs to the library's objects."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hydra.utils import get_class, instantiate
from omegaconf import DictConfig, OmegaConf

from token_mtl import (
    AlternatingSolver,
    GradientSolver,
    Lexicon,
    ProcessGroup,
    TableFeatures,
    TextFeatures,
    TrainingRun,
)
from undershare.config import checked
from undershare.errors import UsageError
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.training.liwc import read_lexicon


@dataclass
class FeatureOptions:
    categories: bool | str
    privacy: bool | str
    sentiment: bool
    encoder: bool | str | None
    float32: bool
    spell_out: bool
    plain_words: bool
    meta: bool
    words: bool | int
    languages: list[str] | None


def build_features(config: DictConfig, rows: Dataset) -> TextFeatures | TableFeatures:
    if rows.is_text:
        return build_text_features(config)
    checked(FeatureOptions, config.features)
    return TableFeatures()


def build_text_features(config: DictConfig) -> TextFeatures:
    options: dict[str, Any] = vars(checked(FeatureOptions, config.features))
    # Every family can be switched with true and false; true leaves it at its default.
    chosen = {name: value for name, value in options.items() if value is not True}
    chosen |= {name: _lexicon(options[name]) for name in ("categories", "privacy")}
    chosen |= {name: options[name] for name in ("float32", "spell_out", "plain_words")}
    return TextFeatures(**chosen, device=config.device)


def build_solver(config: DictConfig) -> AlternatingSolver | GradientSolver:
    settings = _plain(config.solver)
    if "start" in settings:
        settings["start"] = _construct(settings["start"])
    if settings.get("finetune") is True:
        settings["finetune"] = "all"
    solver: AlternatingSolver | GradientSolver = _construct(settings)
    return solver


def build_run(config: DictConfig, output: Path, processes: ProcessGroup) -> TrainingRun:
    trainer = instantiate(config.trainer, _convert_="all")
    trainer.pop("devices", None)
    logger = None
    if config.get("logger") and processes.rank == 0:
        logger = instantiate(config.logger, save_dir=str(output))
    settings = {name: _plain(config)[name] for name in ("seed", "data", "features", "trainer")}
    return TrainingRun(output, trainer, logger, settings, processes)


def _plain(config: DictConfig) -> Any:
    return OmegaConf.to_container(config, resolve=True)


def _construct(settings: dict[str, Any]) -> Any:
    """As Hydra's `instantiate`, which would bury the solver's own message about a bad value."""
    kind = get_class(settings.pop("_target_"))
    try:
        return kind(**settings)
    except TypeError as error:
        raise UsageError(f"solver: {error}") from error


def _lexicon(choice: bool | str) -> bool | Lexicon:
    return choice if isinstance(choice, bool) else read_lexicon(Path(choice).expanduser())
