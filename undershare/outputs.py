"""Writing results: atomically, and for their owner's eyes alone."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd
from boltons.fileutils import atomic_save

from undershare.errors import InputError

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def refuse_overwriting(inputs: Iterable[Path], outputs: Iterable[Path]) -> None:
    existing = [path for path in outputs if path.exists()]
    for path in inputs:
        if any(path.exists() and path.samefile(output) for output in existing):
            raise InputError(path, "the results would overwrite this input; choose another output")


def write_json(path: Path, content: dict[str, Any]) -> None:
    _write(path, json.dumps(content, indent=2, allow_nan=False) + "\n")


def write_csv(path: Path, table: pd.DataFrame) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    texts = table.select_dtypes(exclude=["number", "bool"])
    safe = table.assign(**{str(name): cells.map(_inert) for name, cells in texts.items()})
    _write(path, safe.rename(columns=_inert).to_csv(index=False, lineterminator="\n"))


def write_json_lines(path: Path, table: pd.DataFrame) -> None:
    _write(path, table.to_json(orient="records", lines=True, force_ascii=False))


def write_bytes(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(path), file_perms=0o600, overwrite_part=True) as file:
        file.write(content)


def _inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def _write(path: Path, text: str) -> None:
    write_bytes(path, text.encode(errors="replace"))
