"""Between a rule set and the solver: costs are scaled, and equal rows are solved once."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from minexp.arrays import Bits, Floats, Ints, Mask, bits_at, marked, pack, total, unpack
from minexp.errors import MinExpError
from minexp.rules.circuit import Circuit
from minexp.rules.evidence import Evidence
from minexp.rules.ruleset import RuleSet
from minexp.solver.and_or import AndOr
from minexp.solver.backends import checked_solver
from minexp.solver.effort import Deadline, spread
from minexp.solver.exact import Exact
from minexp.solver.proofs import Proofs
from minexp.solver.rand_star import RandStar

MAX_COST_RATIO = 1e15
PATIENCE = 10.0  # seconds for one part of one application, unless there is a time limit

_Method = Callable[[AndOr, Ints, Deadline], tuple[Mask, Floats]]

_WORDS_IN_A_BATCH = 2**11  # of rows, among which equal ones are found
_WORDS_ON_THEIR_SIDE = 15  # Transposing more rows at once would leave the cache.
_OPTIONS_IN_A_GRAPH = 2**18
_CELLS_IN_A_GRAPH = 2**23  # rows times the full graph's nodes
_MAX_WHOLE = 10**6

_proofs = lru_cache(maxsize=4)(Proofs)  # for callers that minimise one application at a time


class Selector:
    """Chooses the fields to disclose. The arguments are those of `minimize`.

    Attributes:
        given: (columns,) The required fields, which cost nothing more.
        costs: (columns,)
    """

    def __init__(
        self,
        rules: RuleSet,
        time_limit: float | None = None,
        solver: str | RandStar = "HIGHS",
        reductions: bool = True,
        seed: int = 0,
        n_jobs: int = 1,
    ) -> None:
        if time_limit is not None and not time_limit >= 0:
            raise MinExpError(f"the time limit must be seconds from 0 up, not {time_limit!r}")
        if n_jobs == 0:
            raise MinExpError("n_jobs must be a number of processes, or -1 for all cores")
        self._circuit, self._deadline = rules.circuit, Deadline.after(time_limit)
        kept = set(rules.required)
        self.given = np.array([field in kept for field in rules.fields], bool)
        self.costs = np.array([rules.cost(field) for field in rules.fields]) * ~self.given
        self._unit, whole = _unit(self.costs)
        scaled = self.costs / self._unit
        presolve = reductions and not isinstance(solver, RandStar)
        self._task = _Task(
            _proofs(self._circuit), scaled.round() if whole else scaled, self.given, presolve
        )
        self._n_jobs = n_jobs
        self._method: Callable[[int], _Method]
        if isinstance(solver, RandStar):
            self._method = lambda _: partial(solver.solve, seed=seed)
        else:
            name = checked_solver(solver, self._deadline)
            patience = PATIENCE if time_limit is None else math.inf
            self._method = lambda jobs: Exact(name, reductions, whole, seed, jobs, patience).solve

    def solve(self, evidence: Evidence, claims: Bits) -> tuple[Mask, Floats]:
        """The fields (columns, rows) that prove those of the claims which the rows prove.

        Also returns how far each row may be above its least cost.
        """
        parts, waiting = [], len(evidence)
        for words, batch in evidence.blocks(_WORDS_IN_A_BATCH):
            deadline = self._deadline.share(len(batch) / max(1, waiting))
            parts.append(self._solve_batch(batch, claims[:, words], deadline))
            waiting -= len(batch)
        fields, gaps = (np.hstack(own) for own in zip(*parts, strict=True))
        return fields, gaps * self._unit

    def _solve_batch(
        self, evidence: Evidence, claims: Bits, deadline: Deadline
    ) -> tuple[Mask, Floats]:
        rows, proofs = len(evidence), self._task.proofs
        survey = self._task.survey(evidence, claims)
        first, which = _distinct_rows(survey.choices, survey.has_sums, rows)
        options = bits_at(survey.choices, first[:1000]).sum() / max(1, len(first[:1000]))
        most = min(_OPTIONS_IN_A_GRAPH / (options + 1), _CELLS_IN_A_GRAPH / proofs.n_nodes)
        most = max(1, min(most, 64 * self._circuit.block_words))
        blocks = np.array_split(first, max(1, math.ceil(len(first) / most)))
        jobs = [(evidence.take(own), pack(bits_at(claims, own))) for own in blocks]
        # The cores go to the blocks, or else to the parts of the only one.
        method = self._method(1 if len(jobs) > 1 else self._n_jobs)
        solved = spread(partial(self._task.solve, method), jobs, deadline, self._n_jobs)
        chosen, gaps = (np.concatenate(own)[which] for own in zip(*solved, strict=True))
        shown = pack(chosen.T) | survey.settled

        # The solver has no reason to withhold a field that costs nothing. The applicant has.
        optional = pack(np.logical_or.outer(self.costs == 0, gaps > 0)) & ~survey.settled
        if self._circuit.has_sums:
            # The solver's tolerance may let a sum fall short by a hair. Such a row starts anew.
            short = self._falling_short(evidence, survey, shown)
            shown, optional = shown | short, optional | (short & ~survey.settled)
            gaps = np.where(unpack(short, rows), np.inf, gaps)
        spare = spare_fields(self._circuit, evidence, survey.won, shown, optional, self.costs)
        if gaps.any():
            saved = self._task.costs @ unpack(spare, rows)
            gaps = np.maximum(gaps - saved, 0)
        return unpack(shown & ~spare, rows), gaps

    def _falling_short(self, evidence: Evidence, survey: "_Survey", shown: Bits) -> Bits:
        rows, circuit = np.flatnonzero(unpack(survey.has_sums, len(evidence))), self._circuit
        forms, claims = circuit.showing(evidence, shown).take(rows), pack(bits_at(survey.won, rows))
        is_short = unpack(circuit.misses(forms, claims), len(rows))
        return pack(marked(rows[is_short], len(evidence)))


@dataclass(frozen=True)
class _Survey:
    """Bitsets over the rows. Rows with the same `choices` and no open sum have the same graph."""

    won: Bits
    settled: Bits
    choices: Bits
    has_sums: Bits


@dataclass(frozen=True)
class _Task:
    """All that a worker process needs to solve some rows."""

    proofs: Proofs
    costs: Floats
    given: Mask
    presolve: bool

    def survey(self, evidence: Evidence, claims: Bits) -> _Survey:
        parts, circuit = [], self.proofs.circuit
        for words, block in evidence.blocks(circuit.block_words):
            own = self.proofs.choices(block, claims[:, words], self.given, self.presolve)
            won = claims[:, words] & own.truth[circuit.labels]
            choices = np.vstack([own.options, own.nodes])
            parts.append((won, own.settled, choices, self.proofs.has_open_sums(own)))
        won, settled, choices, has_sums = (np.hstack(own) for own in zip(*parts, strict=True))
        return _Survey(won, settled, choices[choices.any(axis=1)], has_sums)

    def solve(
        self, method: _Method, job: tuple[Evidence, Bits], deadline: Deadline
    ) -> tuple[Mask, Floats]:
        """The fields (rows, columns) to add to the settled ones, and each row's gap."""
        proofs, (evidence, claims) = self.proofs, job
        choices = proofs.choices(evidence, claims, self.given, self.presolve)
        graph, origin = proofs.graph(evidence, choices, self.costs)
        row, node = np.divmod(origin, proofs.n_nodes)
        fields, gaps = method(graph, np.searchsorted(row, np.arange(len(evidence) + 1)), deadline)
        chosen = np.zeros((len(evidence), proofs.n_fields), bool)
        chosen[row[fields], node[fields]] = True
        return chosen, total(row, gaps, len(evidence))


def spare_fields(
    circuit: Circuit, evidence: Evidence, claims: Bits, shown: Bits, optional: Bits, costs: Floats
) -> Bits:
    """Fields among `optional` that can all be withheld with no claim lost, the costliest first."""
    spare, optional = np.zeros_like(shown), optional & shown
    if not optional.any():
        return spare
    for words, block in circuit.showing(evidence, shown).blocks(circuit.block_words):
        if optional[:, words].any():
            optional[:, words] &= ~circuit.essential(claims[:, words], circuit.evaluate(block))
    candidates = np.flatnonzero(optional.any(axis=1))
    for field in candidates[np.argsort(-costs[candidates], kind="stable")]:
        spare[field] = optional[field]
        spare[field] &= ~circuit.misses(circuit.showing(evidence, shown & ~spare), claims)
    return spare


def _distinct_rows(bits: Bits, is_unique: Bits, rows: int) -> tuple[Ints, Ints]:
    """The first of each set of equal rows, and which of those each row equals."""
    packed = np.zeros((rows, len(bits) // 8 + 1), np.uint8)
    for word in range(0, bits.shape[1], _WORDS_ON_THEIR_SIDE):
        some = packed[64 * word : 64 * (word + _WORDS_ON_THEIR_SIDE), : -(-len(bits) // 8)]
        own = unpack(np.ascontiguousarray(bits[:, word : word + _WORDS_ON_THEIR_SIDE]), len(some))
        some[:] = np.packbits(own.T.copy(), 1)
    keys = packed.view(f"V{packed.shape[1]}")[:, 0].astype(object)
    alone = np.flatnonzero(unpack(is_unique, rows))
    keys[alone] = alone
    which = pd.factorize(keys)[0]
    return np.unique(which, return_index=True)[1], which


def _unit(costs: Floats) -> tuple[float, bool]:
    """What to divide the costs by, so that none is under 1, and whether they are then whole."""
    positive = np.unique(costs[costs > 0]).tolist() or [1.0]
    if positive[-1] > positive[0] * MAX_COST_RATIO:
        raise MinExpError(f"one cost is past the limit of {MAX_COST_RATIO:g} times another")
    decimals = [Fraction(repr(cost)) for cost in positive]
    denominator = math.lcm(*(cost.denominator for cost in decimals))
    common = Fraction(math.gcd(*(int(cost * denominator) for cost in decimals)), denominator)
    return (float(common), True) if decimals[-1] <= common * _MAX_WHOLE else (positive[0], False)
