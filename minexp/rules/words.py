"""The words with which people fill in a cell. Every reader of cells uses these lists."""

import unicodedata

YES_WORDS = frozenset({"yes", "y", "true", "x", "1", "1.0", "1,0"})
NO_WORDS = frozenset({"no", "n", "false", "0", "0.0", "0,0", "-1"})
MISSING_WORDS = frozenset({"", "?", "na", "n/a", "#na", "#n/a", "<na>", "nan", "nat", "null"})

# In a rule, only these are yes and no, so that `grade = x` and `children = 1` keep their meaning.
TRUTH_LITERALS = {"yes": True, "true": True, "no": False, "false": False}


def spelled_number(number: float) -> str:
    return repr(float(number)).removesuffix(".0")


def folded(cell: object) -> str:
    """Text as it is compared: letter case, spacing and Unicode form do not matter."""
    text = spelled_number(cell) if isinstance(cell, float) else str(cell)
    text = " ".join(unicodedata.normalize("NFKC", text).casefold().split())
    if text in TRUTH_LITERALS:
        return "yes" if TRUTH_LITERALS[text] else "no"
    return text
