"""An ARFF file as a data frame, and the labels that it declares."""

import re
from array import array
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pandas as pd
from scipy import sparse

from token_mtl import SPARSE_FEATURES
from undershare.errors import InputError, UsageError
from undershare.tables.arff.rows import read_blocks
from undershare.tables.arff.syntax import Attribute, tokenise, unquote
from undershare.tables.header import key
from undershare.tables.text import check_size, read_lines

MAX_CELLS = 2**28
MAX_COLUMNS = 3000  # More numeric features than this share one sparse column.


@dataclass(frozen=True)
class Arff:
    """Numbers are floats, as is a nominal {0,1}; other nominals are categories; the rest text."""

    path: Path
    relation: str
    attributes: list[Attribute]
    # Zero is also what a sparse row means by leaving out a nominal: its first declared value.
    numbers: np.ndarray | sparse.csr_array
    lines: list[int]

    @property
    def frame(self) -> pd.DataFrame:
        """A column for each attribute."""
        return self._frame(self.attributes, self.numbers)

    def compact_frame(self, kept: Iterable[str]) -> pd.DataFrame:
        """If there are very many numbers besides the `kept`, they are in one column of dicts."""
        keys = set(map(key, kept))
        packed = np.array([a.is_number and key(a.name) not in keys for a in self.attributes])
        if packed.sum() <= MAX_COLUMNS:
            return self.frame
        rest = sparse.csr_array(self.numbers[:, packed])
        names = np.array([a.name for a in self.attributes], object)[packed][rest.indices]
        rows = [
            dict(zip(names[start:end], rest.data[start:end].tolist(), strict=True))
            for start, end in pairwise(rest.indptr)
        ]
        others = [a for a, is_packed in zip(self.attributes, packed, strict=True) if not is_packed]
        frame = self._frame(others, self.numbers[:, ~packed])
        return frame.assign(**{SPARSE_FEATURES: pd.Series(rows)})

    def _frame(
        self, attributes: list[Attribute], numbers: np.ndarray | sparse.csr_array
    ) -> pd.DataFrame:
        _check_cells(self.path, len(self.lines) * len(attributes))
        dense = numbers if isinstance(numbers, np.ndarray) else numbers.toarray()
        frame = pd.DataFrame(dense, columns=[a.name for a in attributes], copy=False)
        for column, attribute in enumerate(attributes):
            if not attribute.is_number:
                frame.isetitem(column, attribute.decode(dense[:, column]))
        return frame


def read_arff(path: Path) -> Arff:
    check_size(path)
    lines = enumerate(read_lines(path), 1)
    relation, attributes = _header(path, lines)
    width, row_lines = len(attributes), list[int]()
    dense, wide = array("d"), []  # An array grows in place; joining blocks would need a copy.
    for numbers, block in read_blocks(path, lines, attributes):
        row_lines += numbers
        if width > MAX_COLUMNS:
            wide.append(block)
        else:
            _check_cells(path, len(row_lines) * width)
            dense.frombytes(block.toarray().tobytes())
    if not row_lines:
        raise InputError(path, "there are no rows")
    cells = sparse.vstack(wide, format="csr") if wide else np.frombuffer(dense).reshape(-1, width)
    return Arff(path, relation, attributes, cells, row_lines)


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


def _check_cells(path: Path, count: int) -> None:
    if count > MAX_CELLS:
        raise InputError(path, f"rows times attributes is past the limit of {MAX_CELLS:,}")


def _header(path: Path, lines: Iterator[tuple[int, str]]) -> tuple[str, list[Attribute]]:
    relation, attributes = "", dict[str, Attribute]()
    for line, text in lines:
        try:
            keyword, *rest = tokenise(text) or [""]
        except UsageError as error:
            raise InputError(path, str(error), f"line {line}") from error
        match keyword.lower(), [unquote(token) for token in rest]:
            case "", []:
                continue
            case "@data", [] if attributes:
                return relation, list(attributes.values())
            case "@relation", words:
                relation = " ".join(words)
            case "@attribute", [name, *_] if name in attributes:
                raise InputError(path, f"{name!r} is declared twice", f"line {line}")
            case "@attribute", [name, "{", *levels, "}"] if len(set(levels)) == len(levels) > 0:
                attributes[name] = Attribute(name, "nominal", {x: i for i, x in enumerate(levels)})
            case "@attribute", [name, kind, *_] if kind.lower() in ("numeric", "real", "integer"):
                attributes[name] = Attribute(name, "numeric")
            case "@attribute", [name, kind, *_] if kind.lower() in ("string", "date"):
                attributes[name] = Attribute(name, "text", {"": 0})
            case _:
                cause = "expected @relation, @data or a numeric, nominal, string or date @attribute"
                raise InputError(path, cause, f"line {line}")
    raise InputError(path, "there is no @data line")
