"""Weka's ARFF, dense or sparse, with the label conventions of MULAN and MEKA."""

import math
import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import compress, pairwise
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy import sparse

from token_mtl import SPARSE_FEATURES
from undershare.errors import InputError, UsageError
from undershare.tables.header import key
from undershare.tables.text import read_text

MAX_CELLS = 2**28
MAX_COLUMNS = 3000  # More numeric features than this share one sparse column.

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%'\"][^\s,{{}}%]*|['\"]")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}


@dataclass
class _Attribute:
    """Holds every value as a number: a nominal or a string as its place in `levels`."""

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
        value = _unquote(token)
        if self.kind == "text":
            return self.levels.setdefault(value, len(self.levels))
        try:
            return self.levels[value] if self.kind == "nominal" else _finite(value)
        except (KeyError, ValueError):
            expected = "one of its declared values" if self.kind == "nominal" else "a number"
            raise UsageError(f"the value of {self.name!r} is not {expected}") from None

    def decode(self, numbers: np.ndarray) -> Any:
        if self.kind == "numeric":
            return numbers
        if self.kind == "nominal" and set(self.levels) == {"0", "1"}:
            return 1 - numbers if self.levels["0"] else numbers
        codes = np.nan_to_num(numbers, nan=-1).astype(int)
        values = pd.Categorical.from_codes(codes, pd.Index(list(self.levels)))
        return values if self.kind == "nominal" else values.astype(object)


class _RowEncoder:
    """Takes a row's plain numbers all at once, and leaves any other cell to its attribute."""

    def __init__(self, attributes: list[_Attribute]) -> None:
        self._attributes = attributes
        self._numeric = np.array([a.kind == "numeric" for a in attributes])
        self._takes_bits = np.array([a.is_number for a in attributes])

    def nonzero(self, columns: np.ndarray, tokens: list[str]) -> tuple[np.ndarray, np.ndarray]:
        try:
            values = np.fromiter(map(float, tokens), float, len(tokens))
        except ValueError:
            values = np.full(len(tokens), np.nan)
        plain = self._numeric[columns] & np.isfinite(values)
        plain |= self._takes_bits[columns] & ((values == 0) | (values == 1))
        others = zip(columns[~plain].tolist(), compress(tokens, (~plain).tolist()), strict=True)
        values[~plain] = [self._attributes[column].encode(token) for column, token in others]
        return columns[values != 0], values[values != 0]


@dataclass(frozen=True)
class Arff:
    """Numbers are floats, as is a nominal {0,1}; other nominals are categories; the rest text."""

    path: Path
    relation: str
    attributes: list[_Attribute]
    # Zero is also what a sparse row means by leaving out a nominal: its first declared value.
    numbers: sparse.csr_array
    lines: list[int]

    @property
    def frame(self) -> pd.DataFrame:
        """A column for each attribute."""
        return self._columns(np.arange(len(self.attributes)))

    def compact_frame(self, kept: Iterable[str]) -> pd.DataFrame:
        """If there are very many numbers besides the `kept`, they are in one column of dicts."""
        keys = set(map(key, kept))
        packed = np.array([a.is_number and key(a.name) not in keys for a in self.attributes])
        if packed.sum() <= MAX_COLUMNS:
            return self.frame
        rest = self.numbers[:, packed]
        names = np.array([a.name for a in self.attributes], object)[packed][rest.indices]
        rows = [
            dict(zip(names[start:end], rest.data[start:end].tolist(), strict=True))
            for start, end in pairwise(rest.indptr)
        ]
        return self._columns(np.flatnonzero(~packed)).assign(**{SPARSE_FEATURES: pd.Series(rows)})

    def _columns(self, places: np.ndarray) -> pd.DataFrame:
        if len(self.lines) * len(places) > MAX_CELLS:
            raise InputError(self.path, f"rows times attributes is past the limit of {MAX_CELLS:,}")
        attributes = (self.attributes[place] for place in places)
        columns = zip(attributes, self.numbers[:, places].toarray("F").T, strict=True)
        return pd.DataFrame({a.name: a.decode(column) for a, column in columns})


def read_arff(path: Path) -> Arff:
    lines = _tokenised_lines(path)
    relation, attributes = _header(path, lines)
    encoder = _RowEncoder(attributes)
    values, columns, ends, row_lines = array("d"), array("q"), [0], []
    for line, tokens in lines:
        try:
            places, row = encoder.nonzero(*_cells(tokens, len(attributes)))
        except ValueError as error:
            raise InputError(path, str(error), f"line {line}") from error
        values.frombytes(row.tobytes())
        columns.frombytes(places.tobytes())
        ends.append(len(values))
        row_lines.append(line)
    if not row_lines:
        raise InputError(path, "there are no rows")
    numbers = sparse.csr_array((values, columns, ends), (len(row_lines), len(attributes)))
    return Arff(path, relation, attributes, numbers, row_lines)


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
    names = [attribute.name for attribute in arff.attributes]
    return dict.fromkeys(names[:count] if count >= 0 else names[count:])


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
        if any(mark in line for mark in "'\"%"):
            tokens = _TOKEN.findall(line)
        else:  # The same tokens, several times faster.
            tokens = line.replace(",", " ").replace("{", " { ").replace("}", " } ").split()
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


def _cells(tokens: list[str], width: int) -> tuple[np.ndarray, list[str]]:
    if tokens[-3:][::2] == ["{", "}"] and len(tokens) > 3:
        if tokens[-2] not in ("1", "1.0"):
            raise UsageError("the row has a weight, and weights are not supported")
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != width:
            raise UsageError(f"{len(tokens)} values for {width} attributes")
        return np.arange(width, dtype=np.int64), tokens
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    columns = list(map(int, filter(str.isdecimal, indices)))
    if tokens[-1] != "}" or not len(indices) == len(set(columns)) == len(values):
        raise UsageError("a sparse row is {index value, ...}, with each index once")
    if max(columns, default=0) >= width:
        raise UsageError(f"index {max(columns)} is past the last of {width} attributes")
    return np.array(columns, np.int64), values


def _unquote(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _finite(text: str) -> float:
    number = float(text)
    if not math.isfinite(number):
        raise UsageError(text)
    return number
