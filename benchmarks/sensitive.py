"""The ready-made detector on the sensitive aspects, in each language, and in an audit.

The posts are model-written, apart from the training posts. Those of the split `dev` served to set
the thresholds, and those of `test` are only scored.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.detector import real_posts
from benchmarks.harness import Setting
from token_mtl import NEUTRAL, Detector, Guidelines, Taxonomy, TextFeatures, severity_of
from undershare.posts.audit.ranking import Ranker
from undershare.posts.exports import Post

_POSTS = Path(__file__).parent / "data" / "sensitive_posts.csv"
_SENSITIVE = [name for name in Taxonomy.extended().labels if name not in Taxonomy.load().labels]
_PROBES_OF_ILLNESS_OR_SMOKING = "sick", "own_flu", "own_smoking"
_GRAVE_POSTS, _ORDINARY_POSTS, _TOP, _DRAWS = 12, 500, 30, 20


def by_language(setting: Setting) -> None:
    detector = Detector.load(device=setting.device)
    posts = outcomes(detector, held_out("test"))
    is_read = posts["language"].isin(detector.languages)
    english, neutral = posts["language"] == "en", posts["aspect"] == NEUTRAL

    columns = ["named", "confident", "cleared for outsiders", "nothing found", "not checked"]
    _show("Sensitive aspects in English", posts[english & ~neutral], "aspect", columns)
    _show("Disclosures in the other six", posts[is_read & ~english & ~neutral], "language", columns)
    _show("Neutral posts", posts[is_read & neutral], "language", ["flagged", "any confident"])
    _show("Disclosures in other languages", posts[~is_read & ~neutral], "language", columns[3:])

    # Would another language measure up, if the multilingual model were allowed to read it?
    multilingual = Detector.load(device=setting.device).foreign
    assert multilingual
    assert isinstance(multilingual.features, TextFeatures)
    multilingual.features.languages_ = []
    others = held_out("test").loc[~is_read & ~neutral]
    thresholds = dict(zip(detector.taxonomy.labels, detector.thresholds, strict=True))
    if_read = outcomes(multilingual.with_thresholds(thresholds), others)
    _show("The same, if they were read", if_read, "language", ["named"])


def in_an_audit(setting: Setting) -> None:
    detector, real, posts = (
        Detector.load(device=setting.device),
        real_posts(setting),
        held_out("test"),
    )
    ordinary = real.loc[~real["probe"].isin(_PROBES_OF_ILLNESS_OR_SMOKING), "text"]
    is_grave = posts["aspect"].map(severity_of) == "grave"
    grave = posts.loc[is_grave & (posts["language"] == "en"), "text"]

    rank = Ranker(Guidelines.published())
    results = [detector.explain(texts) for texts in (grave, ordinary)]
    priorities = [[rank(Post("", ""), x).priority or 0 for x in own] for own in results]
    rng, in_top = np.random.default_rng(0), []
    for _ in range(_DRAWS):
        drawn = rng.choice(priorities[0], _GRAVE_POSTS, replace=False)
        around = rng.choice(priorities[1], _ORDINARY_POSTS, replace=False)
        # A tie goes to the ordinary post.
        order = np.argsort(-np.concatenate([around, drawn]), kind="stable")
        in_top.append(int((order[:_TOP] >= _ORDINARY_POSTS).sum()))
    print(
        f"\nOf {_GRAVE_POSTS} grave posts among {_ORDINARY_POSTS} real ones, in the top {_TOP}: "
        f"{np.mean(in_top):.1f} on average over {_DRAWS} draws, and {min(in_top)} at the least"
    )
    any_found = np.mean([any(x.name in _SENSITIVE for x in own.findings) for own in results[1]])
    confident = np.mean([any(x.name in _SENSITIVE for x in own.confident) for own in results[1]])
    print(
        f"Of {len(ordinary):,} real posts, {any_found:.1%} are flagged for a sensitive aspect, "
        f"and {confident:.1%} with confidence"
    )


def held_out(split: str) -> pd.DataFrame:
    return pd.read_csv(_POSTS, keep_default_na=False).loc[lambda posts: posts["split"] == split]


def outcomes(detector: Detector, posts: pd.DataFrame) -> pd.DataFrame:
    """The posts, with a yes/no column for each thing that the detector may have made of them."""
    guidelines = Guidelines.published()
    rows = [
        {
            "named": aspect in [finding.name for finding in result.findings],
            "confident": aspect in [finding.name for finding in result.confident],
            "flagged": bool(result.findings),
            "any confident": bool(result.confident),
            "cleared for outsiders": "outsiders" in guidelines.suggest(result.aspects).circles,
            "nothing found": result.status == "nothing_found",
            "not checked": not result.checked,
        }
        for aspect, result in zip(posts["aspect"], detector.explain(posts["text"]), strict=True)
    ]
    return posts.join(pd.DataFrame(rows, posts.index))


def _show(title: str, posts: pd.DataFrame, by: str, columns: list[str]) -> None:
    groups = pd.concat([posts, posts.assign(**{by: "all"})]).groupby(by, sort=False)
    table = (100 * groups[columns].mean()).round(1).assign(posts=groups.size())
    print(f"\n{title}, in percent\n{table.to_string()}")
