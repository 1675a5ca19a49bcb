"""`train.py experiment=token_detector`: an English model and a multilingual one, joined."""

import unicodedata
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from omegaconf import DictConfig
from sklearn.base import clone

from token_mtl import (
    MODEL_FILE,
    Detector,
    GradientSolver,
    ProcessGroup,
    TextFeatures,
)
from undershare.config import checked
from undershare.errors import UsageError
from undershare.experiments.token.detector.corpus import Corpus, read_corpus
from undershare.experiments.token.detector.targets import with_topics, with_valence
from undershare.outputs import refuse_overwriting
from undershare.posts.evaluation.report import METRICS, PREDICTIONS, report
from undershare.posts.labelled.splits import LabelledDataOptions
from undershare.posts.training.settings import build_run, build_solver, build_text_features

_ENGLISH, _MULTILINGUAL = "english", "multilingual"


@dataclass
class Multilingual:
    encoder: str
    languages: list[str]
    finetune: int
    real_posts: int


@dataclass
class Recipe:
    open_posts: list[str]
    teacher: str | None
    multilingual: Multilingual
    thresholds: dict[str, float]
    length_penalty: float
    bits: int
    only: str | None


def rebuild(config: DictConfig, output: Path) -> dict[str, Any]:
    """Train each model that is not yet saved in its folder under `output`, and join the two."""
    options, recipe = checked(LabelledDataOptions, config.data), checked(Recipe, config.experiment)
    if recipe.only not in (None, _ENGLISH, _MULTILINGUAL):
        raise UsageError(f"experiment.only must be {_ENGLISH} or {_MULTILINGUAL}")
    solver = build_solver(config)
    if not isinstance(solver, GradientSolver):
        raise UsageError("the ready-made detector needs solver=gradient")
    if config.trainer.devices not in (None, 1):
        raise UsageError("each model trains in one process; use experiment.only to share the work")
    results = [output / name for name in (MODEL_FILE, METRICS, PREDICTIONS)]
    refuse_overwriting(options.every_file(), results)
    corpus = read_corpus(options, recipe.open_posts, config.seed)
    trainer = _Trainer(config, recipe, corpus, solver, options.validation_size)

    for name, train in ((_ENGLISH, trainer.english), (_MULTILINGUAL, trainer.multilingual)):
        if (output / name / MODEL_FILE).exists():
            print(f"Using the model in {output / name}; delete it to train it again")
        elif recipe.only in (None, name):
            train(output / name)
    if recipe.only:
        return {}
    detector = _joined(output, recipe)
    detector.save(output)
    metrics = report(detector, corpus.test, output) if len(corpus.test) else {}
    print(f"Saved the model in {output}")
    return metrics


@dataclass
class _Trainer:
    config: DictConfig
    recipe: Recipe
    corpus: Corpus
    solver: GradientSolver
    validation_size: float

    def english(self, folder: Path) -> None:
        features = self._features(["en"])
        written = self.corpus.written
        posts = pd.concat([written[self._is_english(written)], self.corpus.real])
        train, validation = self._split(posts)
        if self.recipe.teacher:
            train = with_topics(train, clone(features).set_params(encoder=self.recipe.teacher))
        self._fit(train, validation, features, self.solver, folder)

    def multilingual(self, folder: Path) -> None:
        """It learns mostly from English posts, as its encoder carries them over."""
        settings, real = self.recipe.multilingual, self.corpus.real
        features = self._features(settings.languages).set_params(encoder=settings.encoder)
        sample = real.sample(min(settings.real_posts, len(real)), random_state=self.config.seed)
        train, validation = self._split(pd.concat([self.corpus.written, sample]))
        foreign = train[~self._is_english(train)]
        train = pd.concat([train, foreign.rename(index=_typed_in_haste)])
        solver = replace(self.solver, finetune=settings.finetune)
        self._fit(train, validation, features, solver, folder)

    def _features(self, languages: list[str]) -> TextFeatures:
        features: TextFeatures = build_text_features(self.config).set_params(languages=languages)
        return features

    def _is_english(self, posts: pd.DataFrame) -> Any:
        """Whether each post is one that the joined detector gives to the English model."""
        reader = TextFeatures(encoder=None, languages=["en", *self.recipe.multilingual.languages])
        frame, _ = reader.fit(posts.index[:1]).prepare(posts.index)
        return (frame["language"] == "en").to_numpy()

    def _split(self, posts: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
        """The posts to train on, and those to calibrate on. Those keep only their sure labels."""
        held = np.random.default_rng(self.config.seed).random(len(posts)) < self.validation_size
        return posts[~held], posts[held].where(posts[held] % 1 == 0)

    def _fit(
        self,
        train: pd.DataFrame,
        validation: pd.DataFrame,
        features: TextFeatures,
        solver: GradientSolver,
        folder: Path,
    ) -> None:
        run = build_run(self.config, folder, ProcessGroup())
        detector = Detector.fit(
            train.index,
            with_valence(train),
            taxonomy=self.corpus.taxonomy,
            features=features,
            solver=solver,
            n_latent=self.config.model.n_latent,
            validation=(validation.index, validation),
            background=False,
            device=self.config.device,
            run=run,
            verbose=True,
        )
        detector.training["data"] = self.corpus.origins
        detector.save(folder)
        run.discard_checkpoints()


def _joined(output: Path, recipe: Recipe) -> Detector:
    english, multilingual = (Detector.load(output / name) for name in (_ENGLISH, _MULTILINGUAL))
    if differing := set(english.aspects) ^ set(multilingual.aspects):
        raise UsageError(f"only one of the two models has examples of {min(differing)!r}")
    for model in (english, multilingual):
        assert isinstance(model.features, TextFeatures)
        model.features.sentence_encoder = model.features.sentence_encoder.compressed(recipe.bits)
    assert isinstance(english.features, TextFeatures)
    english.features.languages_ = [*english.languages, *multilingual.languages]
    english.features.length_penalty_ = recipe.length_penalty
    english.foreign = multilingual
    group_of = dict(zip(english.taxonomy.labels, english.taxonomy.groups, strict=True))
    default = recipe.thresholds["default"]
    return english.with_thresholds(
        {aspect: recipe.thresholds.get(group_of[aspect], default) for aspect in english.aspects}
    )


def _typed_in_haste(text: str) -> str:
    """In lower case and without accents. The copy also gives the few foreign posts more weight."""
    letters = unicodedata.normalize("NFD", text.lower())
    return "".join(x for x in letters if not unicodedata.combining(x)).rstrip(".")
