"""Labels and the groups they fall in (section 3.1)."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from os import PathLike
from pathlib import Path
from typing import Self

import yaml

from token_mtl.errors import TokenError

NEUTRAL = "neutral"  # the label that says a post reveals nothing

_DATA = Path(__file__).parent / "data"
_VERSION = "1"
_MAX_BYTES = 2**20


class Taxonomy:
    """Each label in exactly one group.

    Attributes:
        labels: Every label, in order.
        groups: The group of each label, as `TokenClassifier` and `TokenHead` take it.
    """

    def __init__(self, members: Mapping[str, Iterable[str]]) -> None:
        self._members = {group: list(labels) for group, labels in members.items()}
        self.labels = tuple(label for labels in self._members.values() for label in labels)
        self.groups = tuple(group for group, labels in self._members.items() for _ in labels)
        if not self.labels:
            raise TokenError("a taxonomy needs at least one label")
        label, count = Counter(self.labels).most_common(1)[0]
        if count > 1:
            raise TokenError(f"the label {label!r} is listed {count} times")

    @classmethod
    def load(cls, path: str | PathLike[str] | None = None) -> Self:
        """Read a YAML file, by default the paper's 32 personal aspects."""
        path = _DATA / "aspects.yaml" if path is None else Path(path)
        try:
            if path.stat().st_size > _MAX_BYTES:
                raise TokenError("is past the limit of 1 MiB")
            # Nodes, not values: `no` and `007` stay names, and a repeated key can be seen.
            return cls(_read_members(yaml.compose(path.read_bytes(), yaml.SafeLoader)))
        except (ValueError, RecursionError, yaml.YAMLError) as error:
            raise TokenError(f"{path}: {' '.join(str(error).split())}") from error

    @classmethod
    def extended(cls) -> Self:
        """The 45 aspects of the ready-made detector: the paper's 32, then 13 sensitive ones."""
        return cls(cls.load().to_dict() | cls.load(_DATA / "sensitive_aspects.yaml").to_dict())

    @classmethod
    def from_groups(cls, group_of: Mapping[str, str]) -> Self:
        """From the group of each label."""
        members: dict[str, list[str]] = {}
        for label, group in group_of.items():
            members.setdefault(group, []).append(label)
        return cls(members)

    def to_dict(self) -> dict[str, list[str]]:
        """The labels of each group."""
        return {group: list(labels) for group, labels in self._members.items()}

    def subset(self, labels: Collection[str]) -> Self:
        """Only these labels, in this taxonomy's order and groups."""
        kept = {group: [x for x in own if x in labels] for group, own in self._members.items()}
        return type(self)({group: own for group, own in kept.items() if own})

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Taxonomy):
            return NotImplemented
        return (self.labels, self.groups) == (other.labels, other.groups)

    def __hash__(self) -> int:
        return hash((self.labels, self.groups))

    def __repr__(self) -> str:
        return f"Taxonomy({self._members!r})"


def _read_members(root: yaml.Node | None) -> dict[str, list[str]]:
    entries = _entries(root)
    if isinstance(entries.get("version"), yaml.ScalarNode):
        version = entries.pop("version").value
        if version != _VERSION:
            raise TokenError(f"version {version} is not one that this release reads")
    if list(entries) == ["groups"] and isinstance(entries["groups"], yaml.MappingNode):
        entries = _entries(entries["groups"])
    return {group: _labels(group, node) for group, node in entries.items()}


def _labels(group: str, node: yaml.Node) -> list[str]:
    if isinstance(node, yaml.SequenceNode):
        return [_name(item) for item in node.value]
    if isinstance(node, yaml.MappingNode):
        definitions = _entries(node)
        if all(isinstance(text, yaml.ScalarNode) for text in definitions.values()):
            return list(definitions)
    raise TokenError(f"line {node.start_mark.line + 1}: {group!r} must hold a list of labels")


def _entries(node: yaml.Node | None) -> dict[str, yaml.Node]:
    if not isinstance(node, yaml.MappingNode):
        raise TokenError("expected groups, each with its labels, as in `health: [sick, treated]`")
    entries = {}
    for key, value in node.value:
        if _name(key) in entries:
            raise TokenError(f"line {key.start_mark.line + 1}: {key.value!r} is listed twice")
        entries[_name(key)] = value
    return entries


def _name(node: yaml.Node) -> str:
    if not isinstance(node, yaml.ScalarNode) or not node.value.strip():
        raise TokenError(f"line {node.start_mark.line + 1}: expected a name")
    return str(node.value).strip()
