"""The fields of a form: their kinds, their ranges, and the lists that repeat them."""

from dataclasses import dataclass, replace
from datetime import date
from itertools import chain
from typing import NamedTuple

from minexp.rules.expressions import Kind


class Slot(NamedTuple):
    """One entry of a list, such as the third member. It exists if the list is that long."""

    entries: str
    number: int

    @property
    def prefix(self) -> str:
        return f"{self.entries}.{self.number}."


@dataclass(frozen=True)
class Field:
    """One question of a form, and one column of a table.

    A list, such as a household's `members`, is a field that holds the number of its entries. Each
    entry has fields of its own: `members.1.age`, `members.2.age` and so on.

    Attributes:
        name: The column's name.
        kind: yes/no, number, date or text.
        low, high: The least and the greatest number or date that it may hold, if stated.
        whole: Whether a number must be a whole one.
        values: The categories that text may hold, if stated.
        each: For a list, the fields of one entry.
        slots: The entries that this field lies in, from the outermost list inwards.
    """

    name: str
    kind: Kind
    low: float | date | None = None
    high: float | date | None = None
    whole: bool = False
    values: tuple[str, ...] = ()
    each: tuple["Field", ...] = ()
    slots: tuple[Slot, ...] = ()

    @property
    def general_name(self) -> str:
        """The name without the numbers of entries: `members.age` for `members.2.age`."""
        name = self.name
        for slot in reversed(self.slots):
            name = f"{slot.entries}.{name.removeprefix(slot.prefix)}"
        return name

    def entries(self) -> list[Slot]:
        """For a list, every entry that it may have."""
        longest = int(self.high) if self.each and isinstance(self.high, float) else 0
        return [Slot(self.name, number) for number in range(1, longest + 1)]

    def expanded(self) -> list["Field"]:
        """This field, and for a list every field of every entry."""
        inner = (
            replace(field, name=slot.prefix + field.name, slots=(*self.slots, slot)).expanded()
            for slot in self.entries()
            for field in self.each
        )
        return [self, *chain.from_iterable(inner)]
