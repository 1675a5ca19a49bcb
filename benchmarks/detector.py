"""The ready-made detector: on real posts, on posts written apart, and against two peers."""

import os
from functools import partial
from pathlib import Path

import pandas as pd
import torch
from sentence_transformers import SentenceTransformer
from sklearn.metrics import balanced_accuracy_score, roc_auc_score
from transformers import pipeline

from benchmarks.harness import Setting, race, show_times
from token_mtl import NEUTRAL, Detector
from token_mtl.devices import fastest_dtype

_APART = Path(__file__).parent / "data" / "posts_apart.csv"
_ZERO_SHOT_POSTS = 16
_TIMED_POSTS = 2000
_BARE_ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
_PRESIDIO = {
    "full_name": ["PERSON"],
    "contact": ["PHONE_NUMBER", "EMAIL_ADDRESS"],
    "home_address|current_location|planned_location": ["LOCATION"],
    "birthday": ["DATE_TIME"],
    "religion": ["NRP"],
}


def probes(setting: Setting) -> None:
    detector, posts = Detector.load(device=setting.device), real_posts(setting)
    # A post that is not checked counts as one in which nothing was found.
    probabilities = detector.predict_proba(posts["text"]).fillna(0).drop(columns=NEUTRAL)
    flagged = probabilities > detector.thresholds.drop(NEUTRAL)
    scores = {}
    for probe, own in posts.groupby("probe"):
        aspects = own["aspects"].iloc[0]
        cells = own.index, list(flagged) if aspects == "any" else aspects.split("|")
        scores[probe] = {
            "AUC": roc_auc_score(own["label"], probabilities.loc[cells].max(axis=1)),
            "balanced accuracy": balanced_accuracy_score(
                own["label"], flagged.loc[cells].any(axis=1)
            ),
        }
    table = pd.DataFrame(scores).T
    print(f"\nReal posts\n{pd.concat([table, table.mean().to_frame('mean').T]).round(3)}")


def written_apart(setting: Setting) -> None:
    detector, posts = Detector.load(device=setting.device), posts_apart("test")
    personal, neutral = (posts[(posts["aspect"] == NEUTRAL) == own] for own in (False, True))
    first = detector.predict_proba(personal["text"]).idxmax(axis=1) == personal["aspect"]
    hits = _hits(detector, personal["text"], personal["aspect"])
    print(f"\nPlain posts: flagged {hits.mean():.1%}, ranked first {first.mean():.1%}")
    print(f"Neutral posts flagged: {_alarms(detector, neutral['text']):.1%}")

    articles = posts_apart("long")["text"]
    filler = " ".join(articles)
    print(f"Harmless articles flagged: {_alarms(detector, articles):.1%} of {len(articles)}")
    print(f"All as one of {len(filler.split()):,} words: {detector.explain([filler])[0].status}")
    endings = personal.groupby("aspect").head(2)
    at_the_end = _hits(detector, filler + "\n" + endings["text"], endings["aspect"])
    print(f"A plain post as its last line is flagged: {at_the_end.mean():.1%} of {len(endings)}")


def throughput(setting: Setting) -> None:
    detector = Detector.load(device=setting.device)
    texts = list(real_posts(setting)["text"].sample(_TIMED_POSTS, random_state=0))
    bare = SentenceTransformer(_BARE_ENCODER, device=str(setting.device))
    times = race(
        {
            "SentenceTransformer.encode, all-MiniLM-L6-v2": partial(bare.encode, texts),
            "Detector.predict_proba": partial(detector.predict_proba, texts),
            "Detector.explain": partial(detector.explain, texts),
        }
    )
    rates = len(texts) / pd.Series(times)
    table = pd.DataFrame({"posts/s": rates.round(), "ratio": (rates / rates.iloc[0]).round(2)})
    print(f"\n{len(texts):,} real English posts\n{table.to_string()}")


def zero_shot(setting: Setting) -> None:
    detector, texts = Detector.load(device=setting.device), real_posts(setting)["text"]
    sample = list(texts.sample(_ZERO_SHOT_POSTS, random_state=0))
    asked = {
        "candidate_labels": [label.replace("_", " ") for label in detector.taxonomy.labels],
        "hypothesis_template": "The author talks about their {}.",
        "multi_label": True,
        "batch_size": len(detector.taxonomy.labels),
    }
    entrants = {"Detector.predict_proba": partial(detector.predict_proba, texts)}
    for dtype in dict.fromkeys([torch.float32, fastest_dtype(setting.device)]):
        task, name = "zero-shot-classification", "facebook/bart-large-mnli"
        peer = pipeline(task, name, device=setting.device, dtype=dtype)  # type: ignore[call-overload]
        peer(sample[0], **asked)
        entrants[f"bart-large-mnli, {dtype}"] = partial(peer, sample, **asked)
    ours, *theirs = race(entrants).items()
    per_post = {ours[0]: ours[1] / len(texts)} | {x: taken / len(sample) for x, taken in theirs}
    show_times("One post, all aspects", per_post)


def presidio(setting: Setting) -> None:
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # It then uses the list that it ships.
    from presidio_analyzer import AnalyzerEngine  # noqa: PLC0415

    detector, analyser, posts = (
        Detector.load(device=setting.device),
        AnalyzerEngine(),
        posts_apart("test"),
    )

    def entities() -> list[set[str]]:
        return [{x.entity_type for x in analyser.analyze(text, "en")} for text in posts["text"]]

    found = {
        "ours": [set(x or ()) for x in detector.predict(posts["text"])],
        "Presidio": entities(),
    }
    rows = {}
    for aspects, kinds in _PRESIDIO.items():
        has_it = posts["aspect"].isin(aspects.split("|"))
        row: dict[str, float] = {"posts": has_it.sum()}
        for name, wanted in (("ours", aspects.split("|")), ("Presidio", kinds)):
            flagged = pd.Series(
                [bool(own.intersection(wanted)) for own in found[name]], posts.index
            )
            row |= {
                f"{name} finds": flagged[has_it].sum(),
                f"{name} on others": flagged[~has_it].sum(),
            }
        rows[aspects] = row
    print(f"\nAgainst Presidio, on {len(posts)} posts\n{pd.DataFrame(rows).T.to_string()}")
    ours = partial(detector.explain, posts["text"])
    show_times("The same posts", race({"Detector.explain": ours, "Presidio": entities}))


def real_posts(setting: Setting) -> pd.DataFrame:
    assert setting.data
    return pd.read_csv(setting.data / "posts" / "probes.csv", keep_default_na=False)


def posts_apart(split: str) -> pd.DataFrame:
    return pd.read_csv(_APART).loc[lambda posts: posts["split"] == split]


def _hits(
    detector: Detector, texts: "pd.Series[str]", aspects: "pd.Series[str]"
) -> "pd.Series[bool]":
    found = zip(aspects, detector.predict(texts), strict=True)
    return pd.Series([aspect in (labels or ()) for aspect, labels in found])


def _alarms(detector: Detector, texts: "pd.Series[str]") -> float:
    return sum(result.status != "nothing_found" for result in detector.explain(texts)) / len(texts)
