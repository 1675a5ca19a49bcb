"""The feature extractor that the `features` config describes."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from omegaconf import DictConfig

from token_mtl import Lexicon, TextFeatures
from token_mtl.features.table import TableFeatures
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.splits import checked
from undershare.posts.training.liwc import read_lexicon


@dataclass
class FeatureOptions:
    categories: bool | str
    privacy: bool | str
    sentiment: bool
    encoder: bool | str | None
    float32: bool
    spell_out: bool
    meta: bool
    words: bool | int
    languages: list[str] | None


def build_features(config: DictConfig, rows: Dataset) -> TextFeatures | TableFeatures:
    options: dict[str, Any] = vars(checked(FeatureOptions, config.features))
    if not rows.is_text:
        return TableFeatures()
    # Every family can be switched with true and false; true leaves it at its default.
    chosen = {name: value for name, value in options.items() if value is not True}
    chosen |= {name: _lexicon(options[name]) for name in ("categories", "privacy")}
    chosen |= {name: options[name] for name in ("float32", "spell_out")}
    return TextFeatures(**chosen, device=config.device)


def _lexicon(choice: bool | str) -> bool | Lexicon:
    return choice if isinstance(choice, bool) else read_lexicon(Path(choice).expanduser())
