"""Which post, if the user decided on it, would teach the most?"""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from math import prod

import numpy as np

from asp_norms.belief.posterior import Body, Posterior
from asp_norms.cells import target_members
from asp_norms.knowledge import Knowledge
from asp_norms.share import ASPECT_GROUP, ME, Attributes, Condition, attributes_of, conditions_of

_MAX_CONTEXTS = 200


@dataclass(frozen=True)
class Question:
    """A post that the user has not made, about `subjects` (none: the user)."""

    subjects: tuple[str, ...]
    attributes: Attributes

    def __str__(self) -> str:
        about = " and ".join(self.subjects) or "you"
        when = " and ".join(map(str, sorted(conditions_of(self.attributes))))
        return f"Who should not see a post about {about}{when and ' when '}{when}?"


def best_question(
    known: Knowledge, posterior: Posterior, conditions: Iterable[Condition], subjects: Iterable[str]
) -> Question:
    """The post that tests the most doubtful rules, each weighted by all that it would block."""
    alike: dict[bytes, str] = {}
    for subject in subjects:
        alike.setdefault(known.identities([subject]).tobytes(), subject)
    people = list(alike.values())
    about = np.array([known.identities([person]) for person in people], float)
    sizes = target_members(known, posterior.unions).sum(axis=0).astype(float)
    # The user counts for as much as she posts about herself.
    own = (known.about[:, 0].sum() + 1) / (len(known.posts) + 2)
    weight = np.append(own * len(known.people), (1 - own) * sizes[1 : len(known.groups)])

    values: dict[str, list[Condition]] = {}
    for condition in sorted(conditions):
        values.setdefault(condition.attribute, []).append(condition)
    counts = {ASPECT_GROUP: len(known.taxonomy)} | {name: len(v) for name, v in values.items()}
    contexts = _contexts(list(values.values()))
    scores = np.zeros((len(contexts), len(people)))
    column_of = {identities: column for column, identities in enumerate(alike)}
    for row, context in enumerate(contexts):
        bodies, chances = posterior.chances(known.context(context))
        breadth = [1 / prod(counts[c.attribute] for c in body) for body in bodies]
        doubt = np.einsum("k,kab->ab", breadth, chances * (1 - chances)) * weight[:, None]
        # A rule shows only if no other rule bars the same people.
        visible = np.exp(about @ np.log(1 - chances + 1e-9).sum(axis=0))
        scores[row] = ((about @ doubt) * visible) @ sizes
    row_of = {context: row for row, context in enumerate(contexts)}
    for post, identities in zip(known.posts, known.about, strict=True):
        if post.conditions in row_of and identities.tobytes() in column_of:  # It is answered.
            scores[row_of[post.conditions], column_of[identities.tobytes()]] = -1
    row, column = divmod(int(scores.argmax()), len(people))
    subject = people[column]
    return Question(() if subject == ME else (subject,), attributes_of(contexts[row]))


def _contexts(values: list[list[Condition]]) -> list[Body]:
    """Posts with one value of each attribute: all of them, or a fixed sample."""
    if prod(map(len, values)) <= _MAX_CONTEXTS:
        return list(map(Body, product(*values)))
    random = np.random.default_rng(0)
    return [
        Body(choices[random.integers(len(choices))] for choices in values)
        for _ in range(_MAX_CONTEXTS)
    ]
