"""Numbers as people write them. "12,500" has two readings; `cells` chooses between them."""

import math
import re
import unicodedata
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

_CURRENCY = r"(?:(?:US|CA|AU|NZ|HK|[ACRS])?\p{Sc}|EUR|USD|GBP|CHF|CAD|AUD|JPY|CNY|INR|SGD|kr\.?|zł)"
_GAP = r"[\p{Zs}'’]"


def _grammar(decimal: str, thousands: str) -> str:
    # Groups of two before the last are India's lakhs and crores.
    whole = (
        rf"\d+|[1-9]\d{{0,2}}(?:{thousands}\d{{3}})+|[1-9]\d?(?:{thousands}\d\d)+{thousands}\d{{3}}"
    )
    return rf"^[+-]?(?:(?:{whole})(?:{decimal}\d*)?|{decimal}\d+)(?:[eE][+-]?\d{{1,3}})?$"


_WITH_POINT = _grammar(r"\.", rf"(?:,|{_GAP})")
_WITH_COMMA = _grammar(",", rf"(?:\.|{_GAP})")
_TIDYING = (
    (rf"^([(+−–-]?)\p{{Zs}}*{_CURRENCY}\p{{Zs}}*", r"\1"),
    (rf"\p{{Zs}}*{_CURRENCY}(\)?)$", r"\1"),
    (r"^(?:\((.+)\)|[−–](.+)|(.*\d)-)$", r"-\1\2\3"),  # as accountants and typesetters write minus
)


def number_readings(texts: pa.Array) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each text as read with a decimal point and with a decimal comma; NaN where it cannot be."""
    if not _are_bare(texts):
        wide = pc.match_substring_regex(texts, "[０-９]")
        texts = pc.if_else(wide, pc.utf8_normalize(texts, "NFKC"), texts)
        for pattern, replacement in _TIDYING:
            texts = pc.replace_substring_regex(texts, pattern, replacement)
    return _read(texts, _WITH_POINT, ".", ","), _read(texts, _WITH_COMMA, ",", ".")


def all_digits(text: str, rounded: float) -> Decimal:
    """The exact number that was read as `rounded`, which settles its sign and its decimal mark."""
    mantissa = re.split(r"(?<=[\d.,])[eE](?=[-+]?\d)", unicodedata.normalize("NFKC", text))[0]
    digits = re.sub(r"\D", "", mantissa).lstrip("0")
    exponent = round(math.log10(abs(rounded)) - math.log10(float(f"0.{digits}"))) - len(digits)
    return Decimal(f"{'-' if rounded < 0 else ''}{digits}e{exponent}")


def _are_bare(texts: pa.Array) -> bool:
    unsigned = pc.ascii_ltrim(texts, "-")
    return not pc.any(
        pc.binary_length(pc.ascii_ltrim(unsigned, "0123456789.,")).cast(pa.bool_())
    ).as_py()


def _read(texts: pa.Array, grammar: str, decimal: str, thousands: str) -> NDArray[np.float64]:
    fits = pc.match_substring_regex(texts, grammar)
    digits = pc.replace_substring(texts.filter(fits), thousands, "")
    if pc.any(pc.match_substring_regex(digits, _GAP)).as_py():
        digits = pc.replace_substring_regex(digits, _GAP, "")
    values = np.full(len(texts), np.nan)
    values[np.asarray(fits)] = pc.replace_substring(digits, decimal, ".").cast(pa.float64())
    return np.where(np.isinf(values), np.nan, values)
