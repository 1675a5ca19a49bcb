"""The rule file: YAML with `rules`, and optionally the other `SECTIONS`.

It is read as nodes, not values: `no` and `007` stay names, a repeated label is seen, and each
mistake has its line.
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import chardet
import yaml
from boltons.fileutils import atomic_save

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.rules.definitions import Written

VERSIONS = ("1", "2")
MAX_BYTES = 2**24
MAX_NESTING = 12
SECTIONS = ("version", "required", "costs", "fields", "tables", "define", "rules")

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


def read(path: Path) -> dict[str, Any]:
    """The sections that are not empty, as mappings and lists of `Written` text."""
    root = _compose(_decode(path))
    if root is None:
        raise MinExpError("the file is empty")
    if not isinstance(root, yaml.MappingNode):
        raise MinExpError(f"{_line(root)}: expected `rules:`, and under it each label")
    sections: dict[Any, yaml.Node] = _entries(root)
    if "version" in sections and _text(sections["version"]) not in VERSIONS:
        raise MinExpError(f"version {_text(sections['version'])} needs a newer undershare")
    for name, node in sections.items():
        if name not in SECTIONS:
            hint = near_match(name, SECTIONS) or "; labels stand indented under `rules:`"
            raise MinExpError(f"{name.place}: {name!r} is not a section{hint}")
        is_mapping = isinstance(node, yaml.MappingNode)
        if node.value and is_mapping == (name in ("version", "required")):
            expected = "a list of fields" if is_mapping else "names, each with a colon after it"
            raise MinExpError(f"{_line(node)}: expected {expected} under `{name}:`")
    if "rules" not in sections:
        raise MinExpError("there is no `rules:` section")
    return {name: _plain(node) for name, node in sections.items() if node.value}


def write(path: Path, sections: Mapping[str, Any]) -> None:
    content = {name: sections[name] for name in SECTIONS if sections.get(name)}
    options = {"allow_unicode": True, "sort_keys": False, "width": 2**30}
    text = yaml.dump(content, Dumper=yaml.CSafeDumper, encoding="utf-8", **options)  # type: ignore[call-overload]
    if len(text) > MAX_BYTES:
        raise MinExpError(f"{path}: the rules are past a file's limit of 16 MiB")
    path.parent.mkdir(parents=True, exist_ok=True)
    part = f".{path.name}.{uuid4().hex}.part"  # Two writers must not share one.
    try:
        with atomic_save(str(path), file_perms=0o600, part_file=part) as file:
            file.write(text)
    except OSError as error:
        error.filename = str(path)
        raise


def _decode(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise MinExpError("the file is past the limit of 16 MiB")
    raw = path.read_bytes()
    found = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)
    try:
        return raw.decode(found["encoding"] or "ascii")
    except UnicodeDecodeError:
        raise MinExpError("this is not a text file") from None


def _compose(text: str) -> Any:
    try:
        depth = 0
        for event in yaml.parse(text, yaml.CSafeLoader):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > MAX_NESTING:
                raise MinExpError(f"{_line(event)}: nested past the limit of {MAX_NESTING}")
            # YAML would silently take the start of `! blind` or `&a` away from the rule.
            if getattr(event, "anchor", None) or getattr(event, "tag", None):
                raise MinExpError(f"{_line(event)}: YAML anchors (&, *) and tags (!) are not read")
        return yaml.compose(text, yaml.CSafeLoader)
    except yaml.MarkedYAMLError as error:
        number = error.problem_mark.line if error.problem_mark else 0
        starts_quoted = "".join(text.splitlines()[number : number + 1]).lstrip(" -")[:1] in {*"\"'"}
        hint = "; put a rule that starts with a quote in (brackets)" if starts_quoted else ""
        raise MinExpError(f"line {number + 1}: not valid YAML: {error.problem}{hint}") from error
    except yaml.YAMLError as error:
        raise MinExpError(f"not valid YAML: {str(error).splitlines()[0]}") from error


def _plain(node: yaml.Node) -> Any:
    if isinstance(node, yaml.MappingNode):
        return {name: _plain(value) for name, value in _entries(node).items()}
    return [_plain(x) for x in node.value] if isinstance(node, yaml.SequenceNode) else _text(node)


def _entries(node: yaml.MappingNode) -> dict[Written, yaml.Node]:
    entries = {}
    for key, value in node.value:
        if _text(key) in entries:
            raise MinExpError(f"{_line(key)}: {key.value!r} is listed twice")
        entries[_text(key)] = value
    return entries


def _text(node: yaml.Node) -> Written:
    if not isinstance(node, yaml.ScalarNode):
        raise MinExpError(f"{_line(node)}: expected plain text; is a colon or an indent astray?")
    if not node.value.strip():
        raise MinExpError(f"{_line(node)}: nothing is written here")
    return Written.at(_line(node), node.value)


def _line(item: Any) -> str:
    return f"line {item.start_mark.line + 1}"
