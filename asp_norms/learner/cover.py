"""What is left for the solver: a weighted set cover, and the reductions that keep its optimum."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import islice, pairwise
from operator import and_

import numpy as np

from asp_norms.arrays import Bools, Floats, Ints, bitsets, classes, packed_rows

_RIVALS = 8  # To try them all would take quadratic time, and a rule left in does no harm.


@dataclass(frozen=True)
class Cover:
    """Rules, and the cells that they block.

    Attributes:
        covers: (rules, cells), which rule blocks which cell.
        gain: (cells,), the cost saved by blocking each; infinite if it is required.
        rules: (rules,), their numbers before any reduction.
    """

    covers: Bools
    gain: Floats
    rules: Ints

    def loss(self, chosen: Ints) -> float:
        blocked = self.covers[chosen].any(axis=0)
        return float(np.abs(self.gain[blocked != (self.gain > 0)]).sum())

    def facts(self) -> str:
        """Numbers alone: no name of the user's ever enters a program. Cells count from 1."""
        facts = [f"candidate(0..{len(self.rules) - 1})."]
        for rule, cells in enumerate(_members(self.covers, first=1)):
            facts.append(f"covers({rule},({';'.join(map(str, cells))})).")
        for cell, gain in enumerate(self.gain.tolist(), 1):
            if gain == np.inf:
                facts.append(f"required({cell}).")
            else:
                facts.append(f"{'hidden' if gain > 0 else 'shared'}({cell},{abs(gain):.0f}).")
        return "".join(facts)

    def reduced(self) -> "Cover":
        """The rules must be in order of preference."""
        cover = self
        while True:
            cells = cover._unimplied_cells()
            cover = Cover(cover.covers[:, cells], cover.gain[cells], cover.rules)
            rules = cover._undominated_rules()
            if len(rules) == len(cover.rules):
                return cover
            cover = Cover(cover.covers[rules], cover.gain, cover.rules[rules])

    def _unimplied_cells(self) -> list[int]:
        """A cell is blocked anyway if every rule that blocks some required cell blocks it too."""
        rules_of, cells_of = self.covers.T, bitsets(self.covers)
        counts = rules_of.sum(axis=1)
        order = np.lexsort((counts, self.gain != np.inf))
        kept, implied = [], 0
        for cell in order[counts[order] > 0].tolist():
            if not implied >> cell & 1:
                kept.append(cell)
                if self.gain[cell] == np.inf:
                    rules = rules_of[cell].nonzero()[0].tolist()
                    implied |= reduce(and_, map(cells_of.__getitem__, rules))
        return kept

    def _undominated_rules(self) -> list[int]:
        """A rule is needless if a preferred one does all its good, and no further harm."""
        good = self.covers[:, self.gain > 0]
        rules_of, harm = bitsets(good.T), bitsets(self.covers[:, self.gain < 0])
        [harmless] = bitsets(np.array([[not cells for cells in harm]], bool))
        kept, preferred = [], 0
        for rule, cells in enumerate(_members(good)):
            rivals = reduce(and_, map(rules_of.__getitem__, cells), preferred)
            tried = islice(_bits(rivals & harmless or rivals), _RIVALS)
            if cells and all(harm[rival] & ~harm[rule] for rival in tried):
                kept.append(rule)
                preferred |= 1 << rule
        return kept


def merged(covers: Bools, gain: Floats) -> tuple[Bools, Floats]:
    """Merge the columns that the same rules cover. Their gains, along its first axis, add up."""
    column, first = classes(packed_rows(covers.T))
    order = np.argsort(column, kind="stable")
    starts = np.searchsorted(column[order], np.arange(len(first)))
    sums = np.add.reduceat(gain[order], starts, dtype=np.float64) if len(first) else gain
    return covers[:, first], sums


def _members(matrix: Bools, first: int = 0) -> Iterator[list[int]]:
    columns = (np.flatnonzero(matrix) % max(1, matrix.shape[1]) + first).tolist()
    ends = matrix.sum(axis=1).cumsum().tolist()
    return (columns[start:end] for start, end in pairwise([0, *ends]))


def _bits(bitset: int) -> Iterator[int]:
    while bitset:
        highest = bitset.bit_length() - 1
        yield highest
        bitset ^= 1 << highest
