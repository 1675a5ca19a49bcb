"""From the attributes that a user types, or a detector finds, to those in her repository."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from typing import TYPE_CHECKING

from asp_norms import ASPECT, ASPECT_GROUP, TIMING, Condition
from undershare.errors import UsageError
from undershare.norms.names import is_typo, nearest
from undershare.tables import key

if TYPE_CHECKING:
    from token_mtl import Result

NEUTRAL = "neutral"  # The aspect of a post in which nothing was found.
SEPARATORS = re.compile(r"[;|\n]")

_FEW_VALUES = 4


class Vocabulary:
    """The attributes and values that a repository knows. Case and spacing do not matter.

    Args:
        used: The conditions of the posts and rules so far.
        taxonomy: The aspects in each group of aspects.
    """

    def __init__(
        self, used: Iterable[Condition] = (), taxonomy: Mapping[str, Collection[str]] | None = None
    ) -> None:
        standard = [Condition(name, value) for name in TIMING for value in TIMING[name]]
        for group, aspects in (taxonomy or {}).items():
            standard += [Condition(ASPECT, aspect) for aspect in aspects]
            standard += [Condition(ASPECT_GROUP, group)] if len(aspects) > 1 else []
        self._standard_names = {condition.attribute for condition in standard}
        self._names: dict[str, str] = {"aspects": ASPECT}
        self._values: dict[str, dict[str, list[Condition]]] = defaultdict(dict)
        for condition in dict.fromkeys([*standard, *sorted(used)]):
            name, value = map(key, condition)
            self._names.setdefault(name, condition.attribute)
            self._values[name].setdefault(value, []).append(condition)

    def spelled(self, pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
        """The attributes as the repository spells them, or else in lower case with underscores.

        A value that Python callers stored in two spellings gets both, so that no rule is missed.
        """
        attributes: dict[str, list[str]] = {}
        for pair in pairs:
            name, value = self._keys(*pair)
            new = Condition(self._names.get(name, name), value)
            for condition in self._values[name].get(value, [new]):
                attributes.setdefault(condition.attribute, []).append(condition.value)
        return attributes

    def check(self, pairs: Iterable[tuple[str, str]], *, refuse: str) -> list[str]:
        """A warning for each name or value that no post has had.

        Args:
            refuse: What is an error instead. With "typos", a word that is almost a known one. With
                "unknown", also a new value of `aspect`, `day` or `time`. Or "nothing".
        """
        warnings = []
        for pair in pairs:
            name, value = self._keys(*pair)
            if name not in self._names:
                word, known, what = name, list(self._names.values()), f"the attribute {pair[0]!r}"
            elif value not in self._values[name]:
                word, known, what = value, self._choices(name), f"the {name} {pair[1]!r}"
            else:
                continue
            is_standard = name in self._standard_names
            is_mistake = is_typo(word, known) or (is_standard and refuse == "unknown")
            message = f"post has had {what}"
            if is_standard and len(known) <= _FEW_VALUES:
                message += f" (it is one of {', '.join(known)})"
            elif is_mistake or is_standard:
                message += nearest(word, known)
            if is_mistake and refuse != "nothing":
                raise UsageError(f"no {message}; if it is meant to be new, add --new")
            warnings.append(f"No {message}.")
        return list(dict.fromkeys(warnings))

    def doubtful(self, conditions: Collection[Condition]) -> list[str]:
        """The warnings of `check` that matter in a file, where most new words are meant."""
        standard = [c for c in conditions if key(c.attribute) in self._standard_names]
        by_name = {c.attribute: c for c in conditions if key(c.attribute) not in self._names}
        misspelt = [c for name, c in by_name.items() if is_typo(name, self._names)]
        return self.check([*standard, *misspelt], refuse="nothing")

    def _keys(self, name: str, value: str) -> tuple[str, str]:
        """`aspect=healthcare` names a group of aspects."""
        name, value = key(self._names.get(key(name), name)), key(value)
        is_group = value in self._values[ASPECT_GROUP] and value not in self._values[ASPECT]
        return (ASPECT_GROUP if name == ASPECT and is_group else name), value

    def _choices(self, name: str) -> list[str]:
        known = [*self._values[name].values()]
        if name == ASPECT:
            known += self._values[ASPECT_GROUP].values()
        return [spellings[0].value for spellings in known]


def typed_pairs(attributes: Mapping[str, str | Iterable[str]]) -> list[tuple[str, str]]:
    """Each value on its own. As in a file, `;` and `|` separate values; commas, only aspects."""
    pairs = []
    for name, given in attributes.items():
        for cell in [given] if isinstance(given, str) else given:
            text = cell.replace(",", ";") if key(name) in (ASPECT, "aspects") else cell
            values = list(filter(None, map(str.strip, SEPARATORS.split(text))))
            if not (name.strip() and values):
                raise UsageError(f"the attribute {name!r} needs a name and a value")
            pairs += [(name, value) for value in values]
    return pairs


def aspects_of(result: "Result") -> list[str] | None:
    """The value of `aspect` for a detector's result; None if the post could not be checked."""
    return None if result.aspects is None else result.aspects or [NEUTRAL]
