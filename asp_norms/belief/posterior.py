"""The posterior over the user's true rules.

Rules arise independently, short ones more often, and she follows them but for slips. Rules that
would explain a hidden decision compete with each other, and are sampled. Any other is only
made less likely by each post that it would have blocked, which needs no sampling.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb

import numpy as np
from scipy.sparse import csr_array

from asp_norms.arrays import Bools, Floats, Ints
from asp_norms.belief.gibbs import sample
from asp_norms.belief.slips import Slips
from asp_norms.cells import Cells, Union, as_rule, union_of
from asp_norms.knowledge import Knowledge
from asp_norms.rule import Rule
from asp_norms.share import Condition

Body = frozenset[Condition]

_BY_LENGTH = (0.05, 0.5, 0.35, 0.1)  # The prior fraction of rules with 0, 1, 2 and 3 conditions.
_WITHIN_A_GROUP = 0.2  # How much rarer it is to hide a group's posts from that same group.
_ONLY = 0.2  # How much rarer an "only" rule is, for each group that it names.
_PRIOR_RULES, _PRIOR_PAIRS = 1, 5  # Before any evidence: one rule in five pairs of groups.
_FEWEST_CONDITIONS = 8  # A short history has not yet shown all the values there are.
_HOPELESS = -12  # Log odds below which a rule is not worth sampling.
_MAX_RULES, _MAX_ENTRIES, _MAX_COVERAGE = 4000, 2 * 10**6, 10**7


class Posterior:
    """How likely each rule about groups is, given the history.

    Args:
        learned: The best rules about groups, from which the sampler starts.
        given: The rules that are taken as certain.
        unions: Those of the "only" rules to weigh.

    Attributes:
        rules: (sampled rules, 3), the body, the group of subjects and the target of each.
        samples: (samples, sampled rules), which rules each sample holds.
    """

    def __init__(
        self,
        known: Knowledge,
        learned: Sequence[Rule],
        given: Sequence[Rule],
        unions: Sequence[Union],
        slips: Slips,
    ) -> None:
        self._known, self.unions = known, unions
        cells = Cells.of(known, given, unions)
        self._bodies = self._list_bodies(cells, learned)
        index = {body: number for number, body in enumerate(self._bodies)}
        extents = np.array([known.matching(body)[cells.posts] for body in self._bodies])
        group = known.group_index
        in_best = np.zeros((len(index), len(group), len(group) + len(unions)), bool)
        for rule in learned:
            in_best[index[rule.conditions], group[rule.about], self._target(rule)] = True

        self._pairs = np.where(np.eye(*in_best.shape[1:]), _WITHIN_A_GROUP, 1.0)
        self._pairs[:, 0] = 0  # Nothing is hidden from the user herself.
        self._pairs[:, len(group) :] = [_ONLY ** len(union) for union in unions]
        by_body = np.array([self._body_prior(len(body)) for body in self._bodies])
        prior = by_body[:, None, None] * self._pairs
        evidence = slips.evidence(cells.hidden, cells.shared)
        allowed = cells.blockers(extents, in_best) == 0
        against = cells.totals(extents, np.minimum(evidence, 0) * allowed)
        in_favour = cells.totals(extents, np.maximum(evidence, 0))
        promise = np.log(prior + 1e-300) + against + in_favour
        sampled = _most_promising(promise, in_favour > 0, in_best, cells.hidden.size)

        # The rules found, over the fraction of all possible rules that would have come to light.
        unrefuted = np.where(sampled, 0, np.exp(against))
        tested = (prior * (1 - unrefuted)).sum()
        self._density = (len(learned) + _PRIOR_RULES) / (tested + _PRIOR_PAIRS)
        self._unsampled = dict(zip(self._bodies, self._density * prior * unrefuted, strict=True))

        self.rules = np.argwhere(sampled)
        self.samples = _sample(
            cells, extents, self.rules, self._density * prior[sampled], in_best[sampled]
        )
        drawn = self.samples.any(axis=0)
        self.rules, self.samples = self.rules[drawn], self.samples[:, drawn]

    def clear(self, context: Body, about: Floats) -> Floats:
        """(samples, targets): the log of the chance that no rule bars each target from a post.

        about: (groups,), the chance that one of its subjects is in each group.
        """
        holds = self._holds(context)
        _, source, barred = self.rules[holds].T
        escapes = np.zeros((len(source), self._pairs.shape[1]))
        escapes[np.arange(len(source)), barred] = np.log(1 - about[source] + 1e-30)
        unsampled = sum(about @ self._expected(body) for body in _subsets(context, self._longest))
        return np.asarray(self.samples[:, holds] @ escapes - unsampled)

    def chances(self, context: Body) -> tuple[list[Body], Floats]:
        """The bodies that hold in a context, and (bodies, groups, targets): each rule's chance."""
        holds = self._holds(context)
        body, source, barred = self.rules[holds].T
        sampled = [self._bodies[number] for number in body.tolist()]
        bodies = list(dict.fromkeys([*_subsets(context, self._longest), *sampled]))
        chances = -np.expm1(-np.array(list(map(self._expected, bodies))))
        rows = np.array(list(map(bodies.index, sampled)), np.int64)
        chances[rows, source, barred] = self.samples[:, holds].mean(axis=0)
        return bodies, chances

    def suspects(self, context: Body, about: Bools) -> list[Rule]:
        """For each target, the likeliest sampled rule that bars it from a post; best first."""
        applies = np.flatnonzero(self._holds(context) & about[self.rules[:, 1]])
        order = applies[np.argsort(-self.samples[:, applies].sum(axis=0), kind="stable")]
        likeliest: dict[int, Rule] = {}
        for body, source, barred in self.rules[order].tolist():
            if barred not in likeliest:
                when = self._bodies[body]
                likeliest[barred] = as_rule(self._known, self.unions, when, source, barred)
        return list(likeliest.values())

    def _target(self, rule: Rule) -> int:
        known = self._known
        if rule.hidden_from is not None:
            return known.group_index[rule.hidden_from]
        return len(known.groups) + self.unions.index(union_of(known, rule))

    def _holds(self, context: Body) -> Bools:
        return np.array([self._bodies[body] <= context for body in self.rules[:, 0].tolist()], bool)

    def _expected(self, body: Body) -> Floats:
        """(groups, targets): the odds of each rule with this body; 0 for those that are sampled."""
        if body in self._unsampled:
            return np.asarray(self._unsampled[body])
        return np.asarray(self._body_prior(len(body)) * self._density * self._pairs)

    def _body_prior(self, length: int) -> float:
        conditions = max(len(self._known.conditions), _FEWEST_CONDITIONS)
        return _BY_LENGTH[min(length, len(_BY_LENGTH) - 1)] / comb(conditions, length)

    def _list_bodies(self, cells: Cells, learned: Sequence[Rule]) -> list[Body]:
        """Those of the learned rules, and all seen in the history, up to a length that fits."""
        contexts = {self._known.contexts[post] for post in cells.posts.tolist()}
        pairs = cells.about.shape[1] * cells.audiences.shape[1]
        room = _MAX_ENTRIES // max(len(cells.posts), pairs, 500)
        bodies = {Body()}
        self._longest = 0
        for length in range(1, len(_BY_LENGTH)):
            longer: set[Body] = set()
            for context in contexts:
                longer.update(_subsets(context, length))
                if len(bodies) + len(longer) > room:
                    break
            else:
                bodies, self._longest = bodies | longer, length
        return sorted(bodies | {rule.conditions for rule in learned}, key=sorted)


def _subsets(context: Body, longest: int) -> Iterator[Body]:
    for length in range(longest + 1):
        yield from map(Body, combinations(sorted(context), length))


def _most_promising(promise: Floats, useful: Bools, in_best: Bools, cells: int) -> Bools:
    hopeful = np.flatnonzero(useful & (promise > _HOPELESS))
    room = min(_MAX_RULES, _MAX_COVERAGE // max(1, cells))
    sampled = in_best.copy()
    sampled.flat[hopeful[np.argsort(-promise.flat[hopeful], kind="stable")[:room]]] = True
    return sampled


def _sample(cells: Cells, extents: Bools, rules: Ints, prior: Floats, in_best: Bools) -> Bools:
    if not len(rules):
        return np.zeros((1, 0), bool)
    decided = cells.hidden + cells.shared > 0
    covers = cells.coverage(extents, rules, decided)
    reached = covers.any(axis=0)
    hidden, shared = cells.hidden[decided][reached], cells.shared[decided][reached]
    totals = cells.hidden.sum(), cells.shared.sum()

    def evidence(blocked: Floats) -> Floats:
        slips = Slips.counted(*totals, float(blocked @ hidden), float(blocked @ shared))
        return slips.evidence(hidden, shared)

    sparse = csr_array(covers[:, reached], dtype=np.float32)
    return sample(sparse, prior, np.flatnonzero(in_best), evidence)
