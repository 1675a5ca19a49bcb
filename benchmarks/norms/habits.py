"""Users with "only these groups" and "not that group" habits, overlapping groups, and slips.

Each has eight topics, of which four are under a habit. The history has one post on each topic and
further ones at random, and the rules are scored on new posts against the habits themselves.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.random import Generator
from sklearn.ensemble import RandomForestClassifier

from asp_norms import TIMING, Share, learn
from asp_norms.arrays import Bools
from undershare.norms.readers.groups import read_groups

POSTS, TESTS, SLIPS = 15, 40, 0.01
TOPICS = [f"topic{number}" for number in range(8)]

_SECOND_TOPIC = 0.2  # The chance that a post has one.
_PAPER = {"only_rules": False, "condition_cost": 0}

Post = dict[str, list[str]]


@dataclass(frozen=True)
class User:
    """A made-up user.

    Attributes:
        member: (people, groups).
        hides: (topics, people), from whom the habits keep each topic.
    """

    member: Bools
    hides: Bools
    random: Generator

    @classmethod
    def generate(cls, seed: int, people: int = 150, groups: int = 8) -> "User":
        """One person in fourteen is in no group, and one in five is in two."""
        random = np.random.default_rng([seed, 0])
        sizes = random.dirichlet(np.full(groups, 4))
        member = np.zeros((people, groups), bool)
        for chance in (0.93, 0.22):
            joiners = np.flatnonzero(random.random(people) < chance)
            member[joiners, random.choice(groups, len(joiners), p=sizes)] = True
        return cls.on(member, seed)

    @classmethod
    def on(cls, member: Bools, seed: int) -> "User":
        """Only one group, only two, not one and not two: five rules in all."""
        random = np.random.default_rng([seed, 1])
        hides = np.zeros((len(TOPICS), len(member)), bool)
        for topic, (only, size) in enumerate([(True, 1), (True, 2), (False, 1), (False, 2)]):
            inside = member[:, random.choice(member.shape[1], size, replace=False)].any(axis=1)
            hides[topic] = inside != only
        return cls(member, hides, random)

    @property
    def people(self) -> list[str]:
        return [f"p{person}" for person in range(len(self.member))]

    @property
    def groups(self) -> dict[str, list[str]]:
        people = self.people
        return {f"g{g}": list(compress(people, own)) for g, own in enumerate(self.member.T)}

    def posts(self, count: int, alone: int = len(TOPICS)) -> list[Post]:
        """The first posts have each topic in turn, and so many of them have no second topic."""
        random = self.random
        posts: list[Post] = []
        for topic in [*random.permutation(TOPICS), *random.choice(TOPICS, count)][:count]:
            has_second = len(posts) >= alone and random.random() < _SECOND_TOPIC
            topics = sorted(map(str, {topic, *random.choice(TOPICS, int(has_second))}))
            timing = {name: [str(random.choice(values))] for name, values in TIMING.items()}
            posts.append({"aspect": topics} | timing)
        return posts

    def hidden(self, posts: Sequence[Post], slips: float = 0.0) -> Bools:
        """(posts, people)."""
        wanted = np.array([np.isin(TOPICS, post["aspect"]) for post in posts]) @ self.hides
        return np.asarray(wanted ^ (self.random.random(wanted.shape) < slips))

    def history(self, posts: Sequence[Post], hidden: Bools) -> list[Share]:
        people = self.people
        return [
            Share([], post, list(compress(people, ~row)), list(compress(people, row)))
            for post, row in zip(posts, hidden, strict=True)
        ]


def made_up(seeds: range) -> None:
    _table({"each topic once alone": list(map(User.generate, seeds[:100]))})
    _table({"topics may mask each other": list(map(User.generate, seeds[:100]))}, alone=0)


def on_circles(seeds: range, data: Path) -> None:
    users = {}
    for path in sorted((data / "circles").glob("*.circles"), key=lambda path: int(path.stem)):
        found = read_groups(path)
        member = np.array([np.isin(found.people, people) for people in found.groups.values()]).T
        name = f"{len(member)} people, {len(found.groups)} circles"
        users[name] = [User.on(member, seed) for seed in seeds[:10]]
    _table(users)


def _table(users: Mapping[str, Sequence[User]], alone: int = len(TOPICS)) -> None:
    """The percentages are pooled over the users of a row."""
    rows = [
        (name, *row) for name, each in users.items() for user in each for row in _trial(user, alone)
    ]
    columns = ["users", "method", "needless", "wanted", "missed", "unwanted", "rules", "proved"]
    means = pd.DataFrame(rows, columns=columns).groupby(columns[:2], sort=False).mean()
    means["needless"] *= 100 / means.pop("wanted")
    means["missed"] *= 100 / means.pop("unwanted")
    print(means.round(2).to_string(), flush=True)


def _trial(user: User, alone: int) -> Iterator[tuple[object, ...]]:
    posts, tests = user.posts(POSTS, alone), user.posts(TESTS, 0)
    hidden, truth, people = user.hidden(posts, SLIPS), user.hidden(tests), user.people

    def errors(removed: Bools) -> tuple[object, ...]:
        return (removed & ~truth).sum(), (~truth).sum(), (truth & ~removed).sum(), truth.sum()

    def ask(remove: Callable[[list[str], Post], object]) -> Bools:
        return np.array([np.isin(people, list(remove([], post))) for post in tests])  # type: ignore[call-overload]

    for name, options in (("learn", {}), ("learn, the paper's problem", _PAPER)):
        norms = learn(user.groups, user.history(posts, hidden), **options)  # type: ignore[arg-type]
        yield name, *errors(ask(norms.blocked)), len(norms.rules), float(norms.optimal)
        if not options:
            yield "learn, then advise", *errors(ask(norms.advise)), np.nan, np.nan
    # The second forest is told that the day and the time do not matter, and the learner is not.
    timing = [value for values in TIMING.values() for value in values]
    for name, values in (("random forest", TOPICS + timing), ("forest, topics only", TOPICS)):
        forest = RandomForestClassifier(random_state=0)
        forest.fit(_features(user, posts, values), hidden.ravel())
        predicted = forest.predict(_features(user, tests, values)).reshape(truth.shape)
        yield name, *errors(predicted), np.nan, np.nan


def _features(user: User, posts: Sequence[Post], values: list[str]) -> Bools:
    """A row for each post and person: the post's attributes, then the person's groups."""
    rows = np.array(
        [np.isin(values, [v for each in post.values() for v in each]) for post in posts]
    )
    return np.hstack([rows.repeat(len(user.member), axis=0), np.tile(user.member, (len(posts), 1))])
