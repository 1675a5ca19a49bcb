"""The rule file: YAML with `rules`, and optionally `costs`, `required` and `version`.

It is read as nodes, not values: `no` and `007` stay names, a repeated label is seen, and each
mistake has its line.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import chardet
import yaml
from boltons.fileutils import atomic_save

from minexp.errors import MinExpError
from minexp.names import near_match
from minexp.syntax import read_value

VERSION = 1
MAX_BYTES = 2**24
MAX_NESTING = 8

_SECTIONS = ("version", "rules", "costs", "required")
_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "cp1252")


class Written(NamedTuple):
    text: object
    place: str


class Content(NamedTuple):
    rules: dict[str, list[Written]]
    costs: dict[str, float]
    priced_at: dict[str, str]
    required: list[str]


def read(path: Path) -> Content:
    root = _compose(_decode(path))
    if root is None:
        raise MinExpError("the file is empty")
    sections = _entries(root, "`rules:`, and under it each label with its rules")
    if "version" in sections and _text(sections["version"]) != str(VERSION):
        raise MinExpError(f"version {_text(sections['version'])} needs a newer undershare")
    for name, _ in root.value:
        if _text(name) not in _SECTIONS:
            hint = near_match(name.value, _SECTIONS) or "; labels stand indented under `rules:`"
            raise MinExpError(f"{_line(name)}: {name.value!r} is not a section{hint}")
    if "rules" not in sections:
        raise MinExpError("there is no `rules:` section")
    labels = _entries(sections.pop("rules"), "labels, each with its list of rules")
    given = {name: node for name, node in sections.items() if node.value}
    priced = _entries(given["costs"], "fields, each with its cost") if "costs" in given else {}
    return Content(
        {
            label: [Written(_text(x), _line(x)) for x in _items(own)]
            for label, own in labels.items()
        },
        {field: _cost(node) for field, node in priced.items()},
        {field: _line(node) for field, node in priced.items()},
        [_text(node) for node in _items(given["required"])] if "required" in given else [],
    )


def write(
    path: Path, rules: Mapping[str, list[str]], costs: Mapping[str, float], required: Sequence[str]
) -> None:
    plain = {field: int(cost) if cost.is_integer() else cost for field, cost in costs.items()}
    content = {"version": VERSION, "required": list(required), "costs": plain, "rules": rules}
    text = yaml.dump(
        {name: section for name, section in content.items() if section},
        Dumper=yaml.CSafeDumper,
        allow_unicode=True,
        sort_keys=False,
        width=2**30,
    )
    path.parent.mkdir(parents=True, exist_ok=True)
    with atomic_save(str(path), file_perms=0o600, overwrite_part=True) as file:
        file.write(text.encode())


def _decode(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise MinExpError("the file is past the limit of 16 MiB")
    raw = path.read_bytes()
    found = chardet.detect(raw, max_bytes=len(raw) + 1, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise MinExpError("this is not a text file")
    return raw.decode(found["encoding"])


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


def _entries(node: yaml.Node, expected: str) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise MinExpError(f"{_line(node)}: expected {expected}")
    entries = {}
    for key, value in node.value:
        if _text(key) in entries:
            raise MinExpError(f"{_line(key)}: {key.value!r} is listed twice")
        entries[_text(key)] = value
    return entries


def _items(node: yaml.Node) -> list[yaml.Node]:
    return node.value if isinstance(node, yaml.SequenceNode) else [node]


def _text(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise MinExpError(f"{_line(node)}: expected plain text; is a colon or an indent astray?")
    if not node.value.strip():
        raise MinExpError(f"{_line(node)}: nothing is written here")
    return str(node.value)


def _cost(node: yaml.Node) -> float:
    text = _text(node)
    try:
        cost = read_value(text)
        if not isinstance(cost, float) or cost < 0:
            raise MinExpError("a cost is a number from 0 up, as in 2 or 0.5")
    except ValueError as error:
        raise MinExpError(f"{_line(node)}: {error}") from error
    return cost


def _line(item: Any) -> str:
    return f"line {item.start_mark.line + 1}"
