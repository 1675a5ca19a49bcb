"""Taking what a post reveals out of it."""

from collections.abc import Collection

import pandas as pd

from token_mtl.features.plain_letters import plain_letters
from token_mtl.findings.reader import Reader, in_original
from token_mtl.findings.result import Span
from token_mtl.findings.spans import replaced
from token_mtl.identifiers.identifier import IDENTIFIER_ASPECTS


def places_to_remove(
    reader: Reader, posts: pd.DataFrame, texts: list[str], aspects: Collection[str]
) -> list[list[Span]]:
    """The places in each text that show the aspects.

    One disclosure can drown out another, so what is left is read again until it shows none.
    """
    places: list[list[Span]] = [[] for _ in texts]
    wanted = [set(aspects) for _ in texts]
    left = dict(enumerate(texts))
    while left:
        plain = [plain_letters(text) for text in left.values()]
        read = reader.findings(posts.iloc[list(left)].assign(text=plain))
        remainders = {}
        for (row, text), own_plain, findings in zip(left.items(), plain, read, strict=True):
            findings = in_original(findings, own_plain, text)  # noqa: PLW2901
            spans = [span for x in findings if x.name in wanted[row] for span in x.spans]
            places[row] += spans
            # "Call me on" still sounds like a contact, but the number is gone.
            wanted[row] -= {x.name for x in findings if x.name in IDENTIFIER_ASPECTS}
            remainder = replaced(text, spans, lambda words: " " * len(words))
            if remainder != text and any(map(str.isalnum, remainder)):
                remainders[row] = remainder
        left = remainders
    return places
