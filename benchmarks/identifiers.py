"""Removing identifiers from posts, beside Presidio.

The posts are model-written. Faker draws most of their identifiers, in each post's own locale.
"""

import os
from pathlib import Path

import pandas as pd

from benchmarks.harness import Setting
from token_mtl import Detector

_POSTS = Path(__file__).parent / "data" / "identifier_posts.csv"
_DRAWS = 3
_FAKER_METHODS = {
    "phone": "phone_number",
    "email": "email",
    "card": "credit_card_number",
    "iban": "iban",
    "id": "ssn",
}
_ASPECTS = ["contact", "official_id", "payment_details", "credential"]
_NOT_IDENTIFIERS = {"PERSON", "LOCATION", "DATE_TIME", "NRP", "URL", "ORGANIZATION"}


def removal(setting: Setting) -> None:
    posts = _filled_posts()
    texts, has_one = posts["text"].tolist(), posts["kind"] != "none"
    detector = Detector.load(device=setting.device)
    redacted = {"undershare": detector.redact(texts, _ASPECTS), "Presidio": _by_presidio(texts)}
    scores = {}
    for name, left in redacted.items():
        checked = pd.Series([text is not None for text in left])
        changed = checked & (pd.Series(left) != posts["text"])
        removed = checked & pd.Series(map(_is_gone, posts["value"], texts, left))
        scores[name] = {
            **removed[has_one].groupby(posts["kind"]).mean(),
            "recall": removed[has_one].mean(),
            "recall, English": removed[has_one & posts["locale"].str.startswith("en")].mean(),
            "precision": has_one[changed].mean(),
            "other posts changed": changed[~has_one].mean(),
            "not checked": 1 - checked.mean(),
        }
    print(f"\n{has_one.sum()} posts with an identifier, and {(~has_one).sum()} with other numbers")
    print(pd.DataFrame(scores).round(3))


def _filled_posts() -> pd.DataFrame:
    from faker import Faker  # noqa: PLC0415

    templates = pd.read_csv(_POSTS, keep_default_na=False)
    fakers = {locale: Faker(locale) for locale in templates["locale"].unique()}
    for faker in fakers.values():
        faker.seed_instance(1)
    rows = []
    for locale, kind, template, written in templates.itertuples(index=False):
        if "{}" not in template:
            rows.append((locale, kind, written, template))
            continue
        for _ in range(_DRAWS):
            value = getattr(fakers[locale], _FAKER_METHODS[kind])()
            rows.append((locale, kind, value, template.replace("{}", value)))
    return pd.DataFrame(rows, columns=["locale", "kind", "value", "text"])


def _is_gone(value: str, text: str, redacted: str | None) -> bool:
    """Whether no four characters in a row of the identifier are left."""
    rest = text.replace(value, "")
    pieces = [value[start : start + 4] for start in range(len(value) - 3)]
    return not any(piece in (redacted or "") and piece not in rest for piece in pieces)


def _by_presidio(texts: list[str]) -> list[str | None]:
    """At its defaults, with every entity that is an identifier."""
    os.environ["TLDEXTRACT_PUBLIC_SUFFIX_LIST_URLS"] = ""  # It then uses the list that it ships.
    from presidio_analyzer import AnalyzerEngine  # noqa: PLC0415

    analyzer = AnalyzerEngine()
    redacted: list[str | None] = []
    for text in texts:
        characters = list(text)
        for entity in analyzer.analyze(text, "en"):
            if entity.entity_type not in _NOT_IDENTIFIERS:
                characters[entity.start : entity.end] = "█" * (entity.end - entity.start)
        redacted.append("".join(characters))
    return redacted
