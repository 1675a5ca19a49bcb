"""How many bad recipients are caught after 20 examples, over every post and person of a world."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from itertools import compress
from pathlib import Path

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import roc_curve

from asp_norms import Norms, Share, learn
from asp_norms.arrays import Floats
from undershare.norms.readers.groups import read_groups
from undershare.norms.scores import scores
from undershare.norms.worlds import CONTEXTS, TABLE_2, World, blocked

EXAMPLES, SENSITIVITY, CONFLICTS = 20, 0.97, (10, 20, 40)

Row = dict[str, float | None]

_paper = partial(learn, only_rules=False, condition_cost=0)


class Trial:
    """People with the same true and known groups are scored through one of them."""

    def __init__(self, world: World, completeness: float = 1.0) -> None:
        self.world, self.groups = world, world.groups(completeness)
        self.seen = world.seen(completeness)
        both = np.hstack([world.member, self.seen])
        _, self.kinds, counts = np.unique(both, axis=0, return_index=True, return_counts=True)
        self.people = [world.people[kind] for kind in self.kinds]
        true = world.member[self.kinds]
        self.truth = blocked(world.conflicts, true, true)
        self.weights = np.broadcast_to(np.outer(counts, counts), self.truth.shape)

    def caught(self, risk: Floats) -> float:
        """Specificity at the sensitivity, read off the world's ROC curve."""
        alarms, catches, _ = roc_curve(
            self.truth.ravel(), risk.ravel(), sample_weight=self.weights.ravel()
        )
        return float(np.interp(1 - SENSITIVITY, alarms, catches))

    def ask(self, answer: Callable[[list[str], dict[str, str]], Iterable[float]]) -> Floats:
        return np.array([[list(answer([s], post)) for s in self.people] for post in CONTEXTS])

    def risk(self, norms: Norms) -> float:
        return self.caught(self.ask(lambda *post: map(norms.risk(*post).__getitem__, self.people)))

    def advice(self, norms: Norms) -> Row:
        warned = self.ask(
            lambda who, post: map(norms.advise(who, post, self.people).__contains__, self.people)
        )
        return self._rates("advise", warned > 0)

    def rules(self, norms: Norms) -> Row:
        seen = self.seen[self.kinds]
        return self._rates("rules", blocked(norms.rules, seen, seen))

    def forest(self, history: Sequence[Share]) -> float:
        """On the post's attributes, the subject's groups and the recipient's."""
        contexts = pd.get_dummies(pd.DataFrame(CONTEXTS)).to_numpy()
        place = {person: number for number, person in enumerate(self.world.people)}
        rows = [
            (CONTEXTS.index(s.attributes), place[min(s.subjects)], place[p], hidden)  # type: ignore[arg-type]
            for s in history
            for hidden, people in enumerate((s.shared_with, s.hidden_from))
            for p in people
        ]
        context, subject, person, hidden = np.array(rows).T
        model = RandomForestClassifier(random_state=0)
        model.fit(np.hstack([contexts[context], self.seen[subject], self.seen[person]]), hidden)
        context, subject, person = np.indices(self.truth.shape).reshape(3, -1)
        seen = self.seen[self.kinds]
        every = np.hstack([contexts[context], seen[subject], seen[person]])
        return self.caught(1 - model.predict_proba(every)[:, 0])

    def _rates(self, name: str, found: np.ndarray) -> Row:
        rates = scores(self.truth, found, self.weights)
        return {f"{name} catch": rates["specificity"], f"{name} sens.": rates["sensitivity"]}


def risk(seeds: range) -> None:
    _table(
        {f"{n} conflicts": [(World.generate(s, n),) for s in seeds] for n in CONFLICTS}, _passive
    )


def defaults(seeds: range) -> None:
    """The paper's worlds have no "only" rules, so the default settings should lose nothing."""
    _table({"20 conflicts": [(World.generate(seed, 20),) for seed in seeds]}, _at_defaults)


def imperfect(seeds: range) -> None:
    cases = {"5% noise": (1, 0.05), "90% of the map": (0.9, 0), "half the map": (0.5, 0)}
    jobs = {n: [(World.generate(s, 20), *case) for s in seeds[:100]] for n, case in cases.items()}
    _table(jobs, _passive)


def questions(seeds: range) -> None:
    _table({f"{n} conflicts": [(World.generate(s, n),) for s in seeds] for n in CONFLICTS}, _active)


def circles(seeds: range, data: Path) -> None:
    jobs = {}
    for path in sorted((data / "circles").glob("*.circles"), key=lambda path: int(path.stem)):
        found = read_groups(path)
        member = np.array([np.isin(found.people, people) for people in found.groups.values()]).T
        name = f"ego {path.stem}: {len(member)} people, {len(found.groups)} circles"
        jobs[name] = [(World.on(member, seed, 20),) for seed in seeds[:10]]
    _table(jobs, _passive)


def _passive(world: World, completeness: float = 1.0, noise: float = 0.0) -> Row:
    trial, history = Trial(world, completeness), world.history(EXAMPLES, "grouped", noise)
    norms = _paper(trial.groups, history)
    ranked: Row = {"risk": trial.risk(norms), "forest": trial.forest(history)}
    return ranked | trial.advice(norms) | trial.rules(norms) | {"proved": norms.optimal}


def _at_defaults(world: World) -> Row:
    trial, history = Trial(world), world.history(EXAMPLES, "grouped")
    return {"risk": trial.risk(learn(trial.groups, history))}


def _active(world: World) -> Row:
    trial, history = Trial(world), list[Share]()
    grouped = list(compress(world.people, world.member.sum(axis=1)))
    for _ in range(EXAMPLES):
        question = _paper(trial.groups, history).question(TABLE_2, grouped)
        history.append(world.decide(question.subjects[0], question.attributes))
    return {"risk": trial.risk(_paper(trial.groups, history))}


def _table(jobs: Mapping[str, Sequence[tuple[object, ...]]], measure: Callable[..., Row]) -> None:
    """In percent. `risk` and `forest` are specificities at 97% sensitivity."""
    with Parallel(-1) as pool:
        means = {
            name: pd.DataFrame(pool(delayed(measure)(*job) for job in cases), dtype=float).mean()
            for name, cases in jobs.items()
        }
    print((100 * pd.DataFrame(means).T).round(1).to_string(), flush=True)
