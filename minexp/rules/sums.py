"""The worst case of many sums on many rows.

`ends` is a matrix (2 * quantities + 2, rows). Row 2q holds the least that quantity q can be, and
row 2q + 1 the least that its negative can be, so both ends of a range are lower bounds. Quantity 0
is the number zero. NaN stands for a value that may be undefined, and spreads to its sum.
"""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import sparse

from minexp.arrays import Bits, Floats, Groups, Ints, Mask, bit, runs, total, unpack
from minexp.rules import operations
from minexp.rules.amounts import ONE, Amount, Quantity, Term

# A sum is compared to nine decimal places, or 14 digits of its terms, so that 0.1 + 0.2 <= 0.3.
_TOLERANCE, _RELATIVE_TOLERANCE = 5e-10, 5e-15

_LEVELS_IN_CACHE = 2**17


class Sums:
    """Some amounts as arrays. A term that several of them share is evaluated once.

    `strict` says of each amount whether it must pass 0, and not just reach it.

    Attributes:
        excluded: (cases,) The node that excludes each case.
        term: (cases,) The term of each.
        blank_levels: (cases,) The least that each can be while its quantity is not known.
        weights: (amounts, terms) All positive, since a term is stored with its sign.
    """

    def __init__(
        self,
        amounts: Sequence[Amount],
        quantities: Mapping[Quantity, int],
        strict: Sequence[bool] = (),
    ) -> None:
        self._leeway = np.where(strict, -1.0, 1.0)[:, None]
        terms: dict[tuple[Term, int], int] = {}
        entries = [
            (row, terms.setdefault((term, 1 if weight > 0 else -1), len(terms)), abs(float(weight)))
            for row, amount in enumerate(amounts)
            for term, weight in amount.terms.items()
        ]
        rows, columns, weights = np.array(entries).reshape(-1, 3).T
        shape = len(amounts), len(terms)
        self.weights = sparse.csr_array((weights, (rows.astype(int), columns.astype(int))), shape)
        self._constants = np.array([[float(amount.constant)] for amount in amounts])

        cases = [(case, sign) for term, sign in terms for case in term.cases]
        sizes = np.array([len(term.cases) for term, _ in terms], np.intp)
        self.term = np.repeat(np.arange(len(terms)), sizes)
        self._n_cases, self._first_case = sizes, np.cumsum(sizes) - sizes
        self._terms = Groups(map(range, self._first_case, np.cumsum(sizes)))
        self.excluded = np.array([case.excluded for case, _ in cases], np.intp)
        self.blank_levels = np.array([case.least(sign) for case, sign in cases])
        offsets = [
            math.nan if x.constant is None else sign * float(x.constant) for x, sign in cases
        ]
        self._offsets = np.array(offsets)[:, None]
        self._factors = np.array([abs(float(case.factor)) for case, _ in cases])[:, None]
        self._ends = np.array(
            [
                2 * quantities[case.quantity] + (sign * case.factor < 0) if case.quantity else 0
                for case, sign in cases
            ],
            np.intp,
        )

    def levels(self, ends: Floats, rows: Ints | None = None) -> Floats:
        """(cases, rows) The least that each case can be, on these rows or on all."""
        levels = ends[self._ends] if rows is None else ends[self._ends[:, None], rows]
        levels *= self._factors
        levels += self._offsets
        return levels

    def worst_terms(self, levels: Floats, excluded: Mask) -> Floats:
        """(terms, rows) The least level among the cases that are not excluded."""
        return self._terms.reduce(np.minimum, np.where(excluded, np.inf, levels), np.inf)

    def added(self, terms: Floats) -> Floats:
        """(amounts, rows) Each sum, moved by its tolerance: it passes if this is at least 0."""
        size = np.abs(self._constants) + self.weights @ np.abs(terms).clip(max=1e18)
        tolerance = _TOLERANCE + _RELATIVE_TOLERANCE * size
        return np.asarray(self._constants + self.weights @ terms + self._leeway * tolerance)

    def least(self, ends: Floats, truth: Bits) -> Floats:
        """(amounts, rows)"""
        excluded, parts = truth[self.excluded], []
        words = max(1, _LEVELS_IN_CACHE // (64 * len(excluded)))
        for word in range(0, max(1, excluded.shape[1]), words):
            levels = self.levels(ends[:, 64 * word : 64 * (word + words)])
            is_excluded = unpack(excluded[:, word : word + words], levels.shape[1])
            np.putmask(levels, is_excluded, np.inf)
            parts.append(self._terms.reduce(np.minimum, levels, np.inf))
        return self.added(np.hstack(parts))

    def least_at(self, amounts: Ints, rows: Ints, ends: Floats, truth: Bits) -> Floats:
        """The least, with no tolerance, for a few pairs of an amount and a row."""
        n_terms = np.diff(self.weights.indptr)[amounts]
        entries = runs(self.weights.indptr[amounts], n_terms)
        pair, terms = np.arange(len(rows)).repeat(n_terms), self.weights.indices[entries]
        n_cases = self._n_cases[terms]
        cases, row = runs(self._first_case[terms], n_cases), rows[pair].repeat(n_cases)
        levels = ends[self._ends[cases], row] * self._factors[cases, 0] + self._offsets[cases, 0]
        levels[bit(truth, self.excluded[cases], row)] = np.inf
        worst = np.minimum.reduceat(levels, np.cumsum(n_cases) - n_cases)
        added = total(pair, worst * self.weights.data[entries], len(rows))
        return np.asarray(self._constants[amounts, 0] + added)

    def greatest(self, ends: Floats, truth: Bits) -> Floats:
        """(amounts, rows) The most that each could turn out to be, if it is defined."""
        opposite = np.where(np.isnan(ends), -np.inf, ends)[self._ends ^ 1]
        levels = self._offsets - self._factors * opposite
        levels[unpack(truth[self.excluded], ends.shape[1]) | np.isnan(levels)] = -np.inf
        return self.added(self._terms.reduce(np.maximum, levels, -np.inf))


class Operations:
    """Quantities with the same operation, none of which needs another, evaluated together."""

    def __init__(self, alike: Sequence[Quantity], quantities: Mapping[Quantity, int]) -> None:
        self._operation, self._n_sides = alike[0].operation, 2 * len(alike[0].operands)
        sides = [x.scaled(sign) for own in alike for x in own.operands for sign in (ONE, -ONE)]
        self._sides = Sums(sides, quantities)
        self._known = np.array([quantity.known for quantity in alike])
        self._places = np.array([2 * quantities[quantity] for quantity in alike])

    def fill_in(self, ends: Floats, truth: Bits) -> None:
        """Put their bounds in `ends`, on the rows where they are known."""
        which, rows = np.nonzero(unpack(truth[self._known], ends.shape[1]))
        if len(rows):
            sides = (self._n_sides * which + np.arange(self._n_sides)[:, None]).ravel()
            least = self._sides.least_at(sides, np.tile(rows, self._n_sides), ends, truth)
            operands = [(low, -high) for low, high in least.reshape(-1, 2, len(rows))]
            low, high = operations.apply(self._operation, *operands)
            ends[self._places[which], rows], ends[self._places[which] + 1, rows] = low, -high
