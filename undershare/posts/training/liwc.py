"""LIWC dictionaries: `.dic`, and the table of LIWC-22 (`.dicx`)."""

import re
from pathlib import Path

from token_mtl import Lexicon, TokenError
from undershare.errors import InputError
from undershare.tables import as_text, is_blank, read_table, read_text

_TERM_COLUMNS = ("DicTerm", "Entry")
# `(02 134)125/464` and `<of>131/125`: the code depends on a neighbour; the last one is the default.
_CONDITION = re.compile(r"(?:\([\d ]+\)|<[^>]+>)\d+/")


def read_lexicon(path: Path) -> Lexicon:
    categories = _read_dic(path) if path.suffix.lower() == ".dic" else _read_dicx(path)
    try:
        return Lexicon(categories)
    except TokenError as error:
        raise InputError(path, str(error)) from error


def _read_dicx(path: Path) -> dict[str, list[str]]:
    table = read_table(path, _TERM_COLUMNS)
    term_column = str(table.find(_TERM_COLUMNS))
    terms = [as_text(cell) for cell in table.columns[term_column]]
    if "" in terms:
        raise table.error(terms.index(""), term_column, "the term is missing")
    categories: dict[str, list[str]] = {name: [] for name in table.columns if name != term_column}
    for name, members in categories.items():
        for row, cell in enumerate(table.columns[name]):
            if as_text(cell).strip().upper() == "X":
                members.append(terms[row])
            elif not is_blank(cell):
                raise table.error(row, name, "expected X or nothing")
    return categories


def _read_dic(path: Path) -> dict[str, list[str]]:
    names: dict[int, str] = {}
    categories: dict[str, list[str]] = {}
    section = 0
    for number, raw in enumerate(read_text(path).split("\n"), 1):
        line, where = raw.strip(), f"line {number}"
        if line == "%":
            section += 1
        elif not line:
            continue
        elif section == 1 and (category := re.fullmatch(r"(\d+)\s+(.+)", line)):
            if int(category[1]) in names:
                raise InputError(path, f"category {category[1]} is declared twice", where)
            names[int(category[1])] = category[2]
            categories[category[2]] = []
        elif section == 2 and (entry := _entry(line)):
            term, codes = entry
            if unknown := [code for code in codes if code not in names]:
                raise InputError(path, f"category {unknown[0]} is not declared", where)
            for code in codes:
                categories[names[code]].append(term)
        else:
            cause = "expected %, numbered categories, %, then terms with their category numbers"
            raise InputError(path, cause, where)
    if section != 2:
        raise InputError(path, "the categories must stand between two lines of %")
    return categories


def _entry(line: str) -> tuple[str, list[int]] | None:
    # A tab ends the term, which may then be a phrase that ends in a number.
    pattern = r"(.+?)\t([\d\s]+)" if "\t" in line else r"(.+?) ([\d ]+)"
    found = re.fullmatch(pattern, _CONDITION.sub("", line))
    return found and (re.sub(r"\((\w+)\)", r"\1", found[1]), list(map(int, found[2].split())))
