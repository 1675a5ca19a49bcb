"""Styled, full-width and invisible characters, read as the plain text that they show.

Each character is replaced on its own, so a place in the plain text can be traced to the original.
"""

import re
import unicodedata
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

_BEYOND_LATIN = re.compile(r"[^\x00-\x7f¡-¬®-ɏ‘’“”–—…]")
_STYLED_LETTER = re.compile(
    r"LATIN LETTER SMALL CAPITAL ([A-Z])$"
    r"|(?:CIRCLED|SQUARED|PARENTHESIZED) LATIN \w+ LETTER ([A-Z])$"
)
_FULL_WIDTH = range(0xFF01, 0xFF5F)
# Lines through, under or over a letter; the frame of a keycap digit; and blank filler letters.
_DECORATIONS = set("\u0305\u0332\u0333\u0334\u0335\u0336\u0337\u0338\u034f\u035f\u20e3\u3164")
# These two shape an emoji, and are noise only after a letter, digit or punctuation.
_EMOJI_JOINERS = "\u200d\ufe0f"
# Unicode's small capitals lack a common F and Q, so text generators borrow these.
_BORROWED_SMALL_CAPITALS = str.maketrans("ғǫ", "fq")
_SMALL_CAPITAL = re.compile(r"[ᴀ-ᴢɪʀɴʟʜʏɢʙ]")
# No script stacks more accents on a letter, and normalising a taller stack takes quadratic time.
_MOST_STACKED_MARKS = 8


def plain_letters(text: str) -> str:
    """`𝗜 ᴀᴍ ４１` becomes `I am 41`. Accents, other scripts and emoji stay as they are."""
    return "".join(_replacements(text)) if _may_change(text) else text


def origins(text: str) -> NDArray[np.intp]:
    """For each character of `plain_letters(text)`, its index in `text`; and then `len(text)`."""
    if not _may_change(text):
        return np.arange(len(text) + 1)
    lengths = [len(plain) for plain in _replacements(text)]
    return np.repeat(np.arange(len(text) + 1), [*lengths, 1])


def _may_change(text: str) -> bool:
    return not text.isascii() and _BEYOND_LATIN.search(text) is not None


def _replacements(text: str) -> list[str]:
    if _SMALL_CAPITAL.search(text):
        text = text.translate(_BORROWED_SMALL_CAPITALS)
    replacements = []
    in_emoji, n_marks = False, 0
    for character in text:
        if character in _EMOJI_JOINERS:
            replacements.append(character if in_emoji else "")
            continue
        plain, in_emoji, is_mark = _plain(character)
        if plain:
            n_marks = n_marks + 1 if is_mark else 0
        replacements.append(plain if n_marks <= _MOST_STACKED_MARKS else "")
    return replacements


@lru_cache(maxsize=2**14)
def _plain(character: str) -> tuple[str, bool, bool]:
    """The character's plain form; whether that is a symbol, such as an emoji; and a mark."""
    plain = _BEYOND_LATIN.sub(_replace, character)
    is_symbol = len(plain) == 1 and unicodedata.category(plain) in ("So", "Sk")
    return plain, is_symbol, all(map(unicodedata.combining, unicodedata.normalize("NFKD", plain)))


def _replace(match: re.Match[str]) -> str:
    character = match[0]
    category = unicodedata.category(character)
    if category == "Cf" or character in _DECORATIONS:
        return ""
    if category == "Zs":
        return " "
    if character in "\u2010\u2011":
        return "-"
    if (digit := unicodedata.digit(character, None)) is not None:
        return str(digit)
    twin = unicodedata.normalize("NFKC", character)
    is_letter = category.startswith("L") or (len(twin) == 1 and twin.isalpha())
    if ord(character) in _FULL_WIDTH or (is_letter and twin.isascii()):
        return twin
    if named := _STYLED_LETTER.search(unicodedata.name(character, "")):
        return (named[1] or named[2]).lower()
    return character
