"""The words, numbers and signs of a rule."""

import math
import re
from datetime import date
from decimal import Decimal
from typing import NoReturn

from minexp.errors import MinExpError
from minexp.rules.expressions import IN_WORD, KEYWORDS, WORD, Quoted, Value
from minexp.rules.words import TRUTH_LITERALS

_QUOTED = r""""(?:[^"]|"")*+"|'(?:[^']|'')*+'|“[^”]*+”"""
_START_OF_RANGE = r"[-+]?\d[\d_\-]*+(?:\.\d++)?(?:[eE][-+]?\d++)?(?=\.\.)"
_TOKEN = re.compile(
    rf"{_QUOTED}|{_START_OF_RANGE}|\.\.|\*\*|[<>!=]=|<>|[-+.]?\w{IN_WORD}*(?:(?<=\d[eE])\+\d+)?|\S"
)
_SYNONYMS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "**": "^", "×": "*", "−": "-"}
_NUMBER = re.compile(r"[-+]?((0|[1-9]\d*(_\d{3})*)(\.\d+)?|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED_OR_DECIMAL = re.compile(r"[-+]?[1-9]\d{0,2}\.\d\d0")


class Tokens:
    """What is left of a text. The empty token marks its end."""

    def __init__(self, text: str) -> None:
        self._ahead = ["", "", *(_SYNONYMS.get(x, x) for x in reversed(_TOKEN.findall(text)))]

    @property
    def next(self) -> str:
        return self._ahead[-1]

    @property
    def after_next(self) -> str:
        return self._ahead[-2]

    def pop(self) -> str:
        return self._ahead.pop()

    def take(self, token: str) -> bool:
        return self.next.lower() == token and bool(self.pop())

    def require(self, token: str) -> None:
        if not self.take(token):
            self.expected(f"`{token}`")

    def split_sign(self) -> None:
        """Make two tokens of `-rent`, or of the `-12` in `income -12 * rent`."""
        if is_signed(self.next):
            token = self.pop()
            self._ahead += [token[1:], token[0]]

    def value(self) -> Value:
        if is_quoted(self.next):
            return Quoted(unquoted(self.pop()))
        if not is_plain(self.next):
            self.expected("a value")
        return read_value(self.pop())

    def expected(self, what: str) -> NoReturn:
        found = self.next
        if found in ('"', "'", "“"):
            raise MinExpError("a quote is not closed")
        raise MinExpError(f"expected {what}, but found {repr(found[:40]) if found else 'the end'}")


def read_value(word: str) -> Value:
    """What a word without quotes stands for. `007` is text."""
    if word.lower() in TRUTH_LITERALS:
        return TRUTH_LITERALS[word.lower()]
    if _GROUPED_OR_DECIMAL.fullmatch(word):
        raise MinExpError(f"{word} is ambiguous: write {word.replace('.', '')} or {float(word):g}")
    if _NUMBER.fullmatch(word):
        number = float(word)
        if not math.isfinite(number):
            raise MinExpError(f"{word[:40]} is too large")
        return number if not number or Decimal(repr(number)) == Decimal(word) else Decimal(word)
    if re.fullmatch(r"\d{4}-\d\d-\d\d", word):
        try:
            return date.fromisoformat(word)
        except ValueError as error:
            raise MinExpError(f"{word} is no date: {error}") from None
    if ".." in word:
        raise MinExpError(f"a range has numbers or dates at its ends, unlike {word[:40]}")
    return word


def is_plain(token: str) -> bool:
    return (token[-1:].isalnum() or bool(WORD.fullmatch(token))) and token.lower() not in KEYWORDS


def is_signed(token: str) -> bool:
    return len(token) > 1 and token[0] in "+-"


def is_quoted(token: str) -> bool:
    return len(token) > 1 and token[0] in "\"'“"


def unquoted(token: str) -> str:
    text = token[1:-1].replace(token[-1] * 2, token[-1])
    if not text.strip():
        raise MinExpError("the quotes are empty; a blank field satisfies no predicate")
    return text
