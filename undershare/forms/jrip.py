"""The rules that Weka's JRip prints: one list, or one for each label."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from minexp import NO_WORDS, YES_WORDS, AtomicRule, Predicate, RuleSet
from undershare.errors import InputError
from undershare.tables import read_lines

_RULE = re.compile(r"(?:\((.+)\) )?=> (.+?)=(.+) \([\d.,E]+/[\d.,E]+\)")
_CONDITION = re.compile(r"(.+) (<=|>=) (-?\d+(?:\.\d*)?(?:E-?\d+)?)|(.+?) = (.+)")
_COUNT = re.compile(r"Number of Rules *: *(\d+)")
_QUOTING = re.compile(r"^(?:\s*(?:#+>?|>))*")  # as R Markdown, reprex and e-mail show output
_YES, _NO = YES_WORDS | {"t", "+"}, NO_WORDS | {"f", "-"}  # with the classes of Weka's own data
_WORDS = {"yes": True, "true": True, "no": False, "false": False}


@dataclass(frozen=True)
class _Line:
    predicates: list[Predicate]
    attribute: str
    value: str


def read_jrip(path: Path) -> RuleSet:
    """A yes/no class is one label. Any other has a label for each value, such as `size=large`."""
    lists = list(_lists(path))
    if not lists:
        raise InputError(path, "there are no JRip rules here; a rule file ends in .yaml")
    nominal = defaultdict(set)
    for predicate in (x for lines in lists for line in lines for x in line.predicates):
        nominal[predicate.field].add(str(predicate.value).lower())

    def typed(predicate: Predicate) -> Predicate:
        """Weka prints no types. As text, 1 would not match a file's TRUE, nor yes its 1."""
        values, text = nominal[predicate.field], str(predicate.value).lower()
        if values <= _WORDS.keys():
            return predicate._replace(value=_WORDS[text])
        return predicate._replace(value=float(text)) if values <= {"0", "1"} else predicate

    rules: dict[str, tuple[AtomicRule, ...]] = {}
    for lines in lists:
        attribute, values = lines[0].attribute, {line.value.lower() for line in lines}
        if values <= _YES | _NO and len(values & _YES) < 2 and len(values & _NO) < 2:
            labels = [attribute]
            granted = [labels * (line.value.lower() in _YES) for line in lines]
        else:
            granted = [[f"{attribute}={line.value}"] for line in lines]
            labels = list(dict.fromkeys(label for (label,) in granted))
        conditions = [list(map(typed, line.predicates)) for line in lines]
        own = RuleSet.from_ordered(zip(conditions, granted, strict=True), labels).rules
        if own.keys() & rules:
            raise InputError(path, f"there are two lists of rules for {attribute!r}; keep one")
        rules |= own
    return RuleSet(rules)


def _lists(path: Path) -> Iterator[list[_Line]]:
    """Each list runs up to its default rule."""
    lines: list[_Line] = []
    size = 0
    for number, printed in enumerate(read_lines(path), 1):
        text = _QUOTING.sub("", printed).strip()
        if (count := _COUNT.fullmatch(text)) and (lines or int(count[1]) != size):
            raise InputError(path, "some of these rules are missing", f"line {number}")
        if not (text.startswith("(") or "=> " in text):
            continue
        if (line := _parsed(text)) is None:
            cause = "expected a rule such as (age >= 80) => aid=yes (12.0/1.0)"
            raise InputError(path, cause, f"line {number}")
        lines.append(line)
        if lines[-1].attribute != lines[0].attribute:
            raise InputError(path, "the list before this one has no default rule", f"line {number}")
        if not lines[-1].predicates:
            yield lines
            lines, size = [], len(lines)
    if lines:
        raise InputError(path, "the last list has no default rule, which starts with =>")


def _parsed(text: str) -> _Line | None:
    if not (rule := _RULE.fullmatch(text)):
        return None
    predicates = []
    for condition in rule[1].split(") and (") if rule[1] else ():
        if not (parts := _CONDITION.fullmatch(condition)):
            return None
        field, comparator, number, name, value = parts.groups()
        numeric = field and Predicate(field, comparator, float(number))
        predicates.append(numeric or Predicate(name, "=", value))
    return _Line(predicates, rule[2], rule[3])
