"""`Detector.extend` from 15 examples of each aspect, against SetFit and against sharing.

The posts are model-written. The aspects of the split `dev` served to design `extend`, and those of
`test` are only scored. The negatives are the posts of the other aspects, and those written apart.
"""

import json
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from benchmarks.detector import posts_apart, real_posts
from benchmarks.harness import Setting
from token_mtl import Detector, Taxonomy, TokenClassifier

T = TypeVar("T")

_POSTS = Path(__file__).parent / "data" / "own_aspects.csv"
_BUNDLED = Path(__file__).parents[1] / "token_mtl" / "data" / "posts.jsonl"
_EXAMPLES = 15
_FALSE_ALARMS = 0.01
_BACKGROUND = 2500
_SETFIT_ENCODERS = "sentence-transformers/all-MiniLM-L6-v2", "intfloat/e5-small-v2"
_SETFIT_NEGATIVES = 60
_SETFIT_PAIRS_PER_POST = 20  # as in its paper
_GROUP_PENALTIES = 1e-5, 1e-4, 1e-3
_PENALTIES: dict[str, Any] = {"gamma": 0, "mu": 1e-4, "alpha": 0.005}


def against_setfit(setting: Setting) -> None:
    examples, test = _posts()
    by_aspect = {str(name): list(own) for name, own in examples.groupby("aspect")["text"]}
    extended, taken = _timed(lambda: Detector.load(device=setting.device).extend(by_aspect))
    times = {"Detector.extend": taken}
    scores = extended.predict_proba(test["text"])[list(by_aspect)].fillna(0)
    recalls = {"Detector.extend": _recalls(scores, test)}

    flagged = scores > extended.thresholds[list(by_aspect)]
    shown = pd.get_dummies(test["aspect"])[list(by_aspect)].to_numpy()
    print(
        f"\nAt its own thresholds: recall {flagged.to_numpy()[shown].mean():.1%}, "
        f"false alarms {flagged.to_numpy()[~shown].mean():.2%}"
    )
    if setting.data:
        found = extended.predict(real_posts(setting)["text"].sample(1000, random_state=0))
        rate = np.mean([[name in (labels or ()) for name in by_aspect] for labels in found])
        print(f"Real posts flagged, for each aspect on average: {rate:.2%}")

    for encoder in _SETFIT_ENCODERS if setting.full else _SETFIT_ENCODERS[:1]:
        name = f"SetFit, {encoder.partition('/')[2]}"
        score, times[name] = _timed(partial(_train_setfit, encoder, examples, setting))
        recalls[name] = _recalls(score(test["text"]), test)
    _show(recalls)
    print(pd.Series(times, name="seconds to train").round(1).to_frame().to_string())


def sharing(setting: Setting) -> None:
    """Does a new aspect gain from the latent features of other aspects?"""
    examples, test = _posts()
    detector, bundled = Detector.load(device=setting.device), _bundled(_BACKGROUND)
    X, X_test = (
        detector.features.design(pd.DataFrame({"text": texts})).dense.numpy()
        for texts in ([*examples["text"], *bundled["text"]], test["text"])
    )
    new = pd.get_dummies(examples["aspect"]).reindex(range(len(X)), fill_value=False)
    names, paper = list(new.columns), Taxonomy.load()
    old = np.array([[x in labels for x in paper.labels] for labels in bundled["labels"]])
    old = np.vstack([np.zeros((len(examples), len(paper.labels)), bool), old])
    spread = np.sqrt(X.var(0).sum())

    def recalls(
        groups: list[str], Y: NDArray[np.bool_], beta: float, basis: NDArray[np.float64]
    ) -> "pd.Series[float]":
        model = TokenClassifier(groups, beta=beta, device=setting.device, **_PENALTIES)
        scores = model.fit(X @ basis / spread, Y).predict_proba(X_test @ basis / spread)
        return _recalls(pd.DataFrame(scores[:, : len(names)], columns=names), test)

    whole, own_group = np.eye(X.shape[1]), ["own"] * len(names)
    latent = np.linalg.qr(detector.head.L.numpy(force=True))[0]
    table = {"No group penalty": recalls(own_group, new.to_numpy(), 0, whole)}
    for beta in _GROUP_PENALTIES:
        table[f"One group, beta={beta:g}"] = recalls(own_group, new.to_numpy(), beta, whole)
    # Each new aspect joins the group of the paper's aspects that its examples come nearest to.
    found = detector.predict_proba(examples["text"])[list(paper.labels[:-1])]
    nearest = found.groupby(examples["aspect"]).mean().idxmax(axis=1)[names]
    group_of = dict(zip(paper.labels, paper.groups, strict=True))
    groups, Y = [*nearest.map(group_of), *paper.groups], np.hstack([new, old])
    for beta in _GROUP_PENALTIES:
        table[f"In the nearest group, beta={beta:g}"] = recalls(groups, Y, beta, whole)
    table["On the 45 latent features alone"] = recalls(own_group, new.to_numpy(), 0, latent)
    _show(table)


def _posts() -> tuple[pd.DataFrame, pd.DataFrame]:
    """The examples, and the posts to score."""
    posts = pd.read_csv(_POSTS).loc[lambda posts: posts["split"] == "test"]
    examples = posts.groupby("aspect").head(_EXAMPLES)
    test = pd.concat([posts.drop(examples.index), posts_apart("test")], ignore_index=True)
    return examples.reset_index(drop=True), test


def _bundled(count: int) -> pd.DataFrame:
    posts = pd.DataFrame(map(json.loads, _BUNDLED.read_bytes().splitlines()))
    return posts.sample(count, random_state=0)


def _train_setfit(
    encoder: str, examples: pd.DataFrame, setting: Setting
) -> Callable[["pd.Series[str]"], pd.DataFrame]:
    """It gets the same examples, and bundled posts as a class of none of the aspects."""
    from datasets import Dataset  # noqa: PLC0415
    from setfit import SetFitModel, Trainer, TrainingArguments  # noqa: PLC0415

    rows = pd.concat([examples, _bundled(_SETFIT_NEGATIVES).assign(aspect="none")])
    codes, names = pd.factorize(rows["aspect"])
    model = SetFitModel.from_pretrained(encoder, device=str(setting.device))
    with TemporaryDirectory() as folder:
        arguments = TrainingArguments(
            folder, num_iterations=_SETFIT_PAIRS_PER_POST, save_strategy="no", report_to="none"
        )
        data = Dataset.from_dict({"text": list(rows["text"]), "label": codes})
        Trainer(model, arguments, train_dataset=data).train()

    def score(texts: "pd.Series[str]") -> pd.DataFrame:
        probabilities = model.predict_proba(list(texts), as_numpy=True)
        return pd.DataFrame(probabilities, columns=names).drop(columns="none")

    return score


def _timed(work: Callable[[], T]) -> tuple[T, float]:
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def _recalls(scores: pd.DataFrame, test: pd.DataFrame) -> "pd.Series[float]":
    """For each aspect, the recall at the threshold that lets 1% of the other posts through."""
    recalls = {}
    for aspect, own in scores.items():
        shown = (test["aspect"] == aspect).to_numpy()
        recalls[aspect] = (own[shown] > own[~shown].quantile(1 - _FALSE_ALARMS)).mean()
    return pd.Series(recalls)


def _show(recalls: dict[str, "pd.Series[float]"]) -> None:
    table = 100 * pd.DataFrame(recalls).T
    table = table.assign(mean=table.mean(axis=1)).round(1)
    print(f"\nRecall at {_FALSE_ALARMS:.0%} false alarms, in percent\n{table.to_string()}")
