"""Weka's ARFF, dense or sparse, with the label conventions of MULAN and MEKA."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from undershare.errors import InputError
from undershare.readers.text import read_text

MAX_CELLS = 2**28

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%'\"][^\s,{{}}%]*|['\"]")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass(frozen=True)
class Arff:
    """Numbers are floats, as is a nominal {0,1}; other nominals are categories; the rest text."""

    relation: str
    frame: pd.DataFrame
    lines: list[int]


@dataclass
class _Attribute:
    """Holds every value as a number: a nominal or a string as its place in `levels`."""

    name: str
    kind: str
    levels: dict[str, int] = field(default_factory=dict)

    def encode(self, token: str) -> float:
        if token == "?":
            return np.nan
        value = _unquote(token)
        if self.kind == "text":
            return self.levels.setdefault(value, len(self.levels))
        try:
            return self.levels[value] if self.kind == "nominal" else _finite(value)
        except (KeyError, ValueError):
            expected = "one of its declared values" if self.kind == "nominal" else "a number"
            raise ValueError(f"the value of {self.name!r} is not {expected}") from None

    def decode(self, numbers: np.ndarray) -> Any:
        if self.kind == "numeric":
            return numbers
        if self.kind == "nominal" and set(self.levels) == {"0", "1"}:
            return 1 - numbers if self.levels["0"] else numbers
        codes = np.nan_to_num(numbers, nan=-1).astype(int)
        values = pd.Categorical.from_codes(codes, pd.Index(list(self.levels)))
        return values if self.kind == "nominal" else values.astype(object)


def read_arff(path: Path) -> Arff:
    lines = _tokenised_lines(path)
    relation, attributes = _header(path, lines)
    rows = list(lines)
    if not rows:
        raise InputError(path, "there are no rows")
    if len(rows) * len(attributes) > MAX_CELLS:
        raise InputError(path, f"rows times attributes is past the limit of {MAX_CELLS:,}")
    # Zero is also what a sparse row means by leaving out a nominal: its first declared value.
    numbers = np.zeros((len(rows), len(attributes)))
    for row, (line, tokens) in zip(numbers, rows, strict=True):
        try:
            for column, token in _cells(tokens, len(attributes)):
                row[column] = attributes[column].encode(token)
        except ValueError as error:
            raise InputError(path, str(error), f"line {line}") from error
    columns = {a.name: a.decode(column) for a, column in zip(attributes, numbers.T, strict=True)}
    return Arff(relation, pd.DataFrame(columns), [line for line, _ in rows])


def declared_labels(path: Path, arff: Arff) -> dict[str, str | None]:
    """Each label, with its top ancestor if labels nest. Empty if nothing declares them.

    MULAN's XML file wins over MEKA's `-C n`, which is often left over from an earlier edit.
    """
    stem = re.sub(r"[-_](train|test)$", "", path.stem)
    for xml in (path.with_suffix(".xml"), path.with_name(f"{stem}.xml")):
        if xml.is_file():
            return _mulan_labels(xml)
    found = re.search(r"(?:^|[\s:])-C\s+(-?\d+)", arff.relation)
    count = int(found[1]) if found else 0
    return dict.fromkeys(arff.frame.columns[:count] if count >= 0 else arff.frame.columns[count:])


def _mulan_labels(path: Path) -> dict[str, str | None]:
    try:
        tops = ElementTree.parse(path).getroot().findall("{*}label")
        nested = any(map(len, tops))
        return {
            label.attrib["name"]: top.attrib["name"] if nested else None
            for top in tops
            for label in (top, *top.findall(".//{*}label"))
        }
    except (ElementTree.ParseError, KeyError) as error:
        raise InputError(path, f"not a MULAN list of labels ({error})") from error


def _tokenised_lines(path: Path) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(read_text(path).split("\n"), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if "'" in tokens or '"' in tokens:
            raise InputError(path, "a quote is not closed", f"line {number}")
        if tokens:
            yield number, tokens


def _header(path: Path, lines: Iterator[tuple[int, list[str]]]) -> tuple[str, list[_Attribute]]:
    relation, attributes = "", dict[str, _Attribute]()
    for line, (keyword, *rest) in lines:
        match keyword.lower(), [_unquote(token) for token in rest]:
            case "@data", []:
                return relation, list(attributes.values())
            case "@relation", words:
                relation = " ".join(words)
            case "@attribute", [name, *_] if name in attributes:
                raise InputError(path, f"{name!r} is declared twice", f"line {line}")
            case "@attribute", [name, "{", *levels, "}"] if len(set(levels)) == len(levels) > 0:
                attributes[name] = _Attribute(name, "nominal", {x: i for i, x in enumerate(levels)})
            case "@attribute", [name, kind, *_] if kind.lower() in ("numeric", "real", "integer"):
                attributes[name] = _Attribute(name, "numeric")
            case "@attribute", [name, kind, *_] if kind.lower() in ("string", "date"):
                attributes[name] = _Attribute(name, "text", {"": 0})
            case _:
                cause = "expected @relation, @data or a numeric, nominal, string or date @attribute"
                raise InputError(path, cause, f"line {line}")
    raise InputError(path, "there is no @data line")


def _cells(tokens: list[str], width: int) -> Iterator[tuple[int, str]]:
    if tokens[-3:][::2] == ["{", "}"] and len(tokens) > 3:
        if tokens[-2] not in ("1", "1.0"):
            raise ValueError("the row has a weight, and weights are not supported")
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != width:
            raise ValueError(f"{len(tokens)} values for {width} attributes")
        return enumerate(tokens)
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    columns = [int(index) for index in indices if index.isdecimal()]
    if tokens[-1] != "}" or not len(indices) == len(set(columns)) == len(values):
        raise ValueError("a sparse row is {index value, ...}, with each index once")
    if max(columns, default=0) >= width:
        raise ValueError(f"index {max(columns)} is past the last of {width} attributes")
    return zip(columns, values, strict=True)


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise ValueError(text)
    return number
