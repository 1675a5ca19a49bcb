"""ARFF's tokens and attributes."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from undershare.errors import UsageError

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%'\"][^\s,{{}}%]*|['\"]")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


def tokenise(line: str) -> list[str]:
    """The words, quoted strings and braces of a line, up to any comment."""
    tokens: list[str] = _TOKEN.findall(line)
    if tokens and tokens[-1].startswith("%"):
        tokens.pop()
    if "'" in tokens or '"' in tokens:
        raise UsageError("a quote is not closed")
    return tokens


def unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


@dataclass
class Attribute:
    """Holds every value as a number: a nominal or a string as its index in `levels`."""

    name: str
    kind: str
    levels: dict[str, int] = field(default_factory=dict)

    @property
    def is_number(self) -> bool:
        """Whether `decode` changes nothing."""
        return self.kind == "numeric" or (
            self.kind == "nominal" and list(self.levels) == ["0", "1"]
        )

    def encode(self, token: str) -> float:
        if token == "?":
            return np.nan
        value = unquote(token)
        if self.kind == "text":
            return self.levels.setdefault(value, len(self.levels))
        number = self.levels.get(value, np.nan) if self.kind == "nominal" else _number(value)
        if not math.isfinite(number):
            expected = "one of its declared values" if self.kind == "nominal" else "a number"
            raise UsageError(f"the value of {self.name!r} is not {expected}")
        return number

    def decode(self, numbers: np.ndarray) -> Any:
        if self.kind == "nominal" and set(self.levels) == {"0", "1"}:
            return 1 - numbers if self.levels["0"] else numbers
        codes = np.nan_to_num(numbers, nan=-1).astype(int)
        values = pd.Categorical.from_codes(codes, pd.Index(list(self.levels)))
        return values if self.kind == "nominal" else values.astype(object)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return np.nan
