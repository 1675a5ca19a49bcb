"""Learning norms from a history, and scoring them on another."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd
from omegaconf import DictConfig

from asp_norms import Norms, Repository, Settings, Share
from undershare.console import printable
from undershare.errors import InputError, UsageError
from undershare.norms.names import Directory
from undershare.norms.readers.history import read_history
from undershare.norms.report import count, rule_lines, some
from undershare.norms.scores import scores
from undershare.norms.service import NormsService
from undershare.norms.worlds import World
from undershare.outputs import refuse_overwriting, write_bytes, write_json
from undershare.tables import CellReader, write_table

MODEL = "norms.db"

_MADE_UP_CONFLICTS, _MADE_UP_POSTS, _MADE_UP_TESTS = 10, 40, 200


def train(config: DictConfig, output: Path) -> dict[str, Any]:
    settings, data = Settings(**config.model), config.data
    if (data.path is None) != (data.groups is None):
        raise UsageError("give both data.path, the history, and data.groups, the groups")
    results = [MODEL, "rules.txt", "rules.lp", "unexplained.csv", "metrics.json"]
    _guard([data.path, data.groups], output, results)
    if (output / MODEL).exists() and not _is_as_trained(output):
        raise InputError(output / MODEL, "this holds your own changes; choose another output")

    output.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output) as folder:
        repository = Repository(Path(folder, MODEL))
        repository.configure(settings)
        if data.path is None:
            print("No data.path was given, so this is a made-up user")
            world = World.generate(config.seed, _MADE_UP_CONFLICTS)
            repository.import_groups(world.groups(), world.people)
            history = world.history(_MADE_UP_POSTS, "grouped")
        else:
            service = NormsService(repository)
            service.import_groups(Path(str(data.groups)))
            service.norms()  # This gives the repository the groups of aspects.
            history = _read(data, repository)
        repository.import_history(history)
        norms = repository.norms()
        repository.path.replace(output / MODEL)

    lines = list(rule_lines(norms))
    write_bytes(output / "rules.txt", "".join(f"{line}\n" for line in lines).encode())
    write_bytes(output / "rules.lp", norms.asp().encode())
    unexplained = [(d.share.id, d.person, d.hidden) for d in norms.unexplained]
    table = pd.DataFrame(unexplained, columns=["id", "person", "hidden"])
    write_table(output / "unexplained.csv", table)
    metrics: dict[str, Any] = {"posts": len(history), "rules": len(norms.rules)}
    metrics |= {n: getattr(norms, n) for n in ("errors", "cost", "size", "optimal", "bound")}
    write_json(output / "metrics.json", metrics | {"sha256": _checksum(output)})
    print(*map(printable, [*map(str, norms.rules), lines[-1]]), f"Wrote {output}", sep="\n")
    return metrics


def evaluate(config: DictConfig, output: Path) -> dict[str, Any]:
    if config.model.path is None:
        raise UsageError("give model.path: the folder that train.py wrote, or a repository")
    path = Path(str(config.model.path))
    if path.is_dir() and output.exists() and path.samefile(output):
        raise InputError(path, "the results would overwrite the model's own; choose another output")
    repository = Repository(path / MODEL if path.is_dir() else path, create=False)
    _guard([config.data.path, repository.path], output, ["decisions.csv", "metrics.json"])
    if config.data.path is None:
        world = World.generate(config.seed, _MADE_UP_CONFLICTS)
        if {g: sorted(people) for g, people in world.groups().items()} != repository.groups():
            raise UsageError("give data.path: this model is not of the made-up user of this seed")
        history = world.history(_MADE_UP_POSTS + _MADE_UP_TESTS, "grouped")[_MADE_UP_POSTS:]
    else:
        history = _read(config.data, repository)

    table = _predictions(repository.norms(), history)
    if table.empty:
        raise InputError(Path(str(config.data.path)), "there are no decisions to score")
    hidden, known = table["hidden"].to_numpy(bool), table.dropna(subset="risk")
    trained_on = {(id, _content(s)) for s in repository.history() for id in (s.id, None)}
    metrics: dict[str, Any] = {
        "posts": len(history),
        "posts_also_in_training": sum((s.id, _content(s)) in trained_on for s in history),
        "decisions": len(table),
        "rules": scores(hidden, table["blocked"].to_numpy(bool)),
        "advice": scores(hidden, table["warned"].to_numpy(bool)),
        "brier": float(((known["risk"] - known["hidden"]) ** 2).mean()) if len(known) else None,
    }
    write_table(output / "decisions.csv", table)
    write_json(output / "metrics.json", metrics)
    for name in ("rules", "advice"):
        print(f"{name:<8}{_in_words(metrics[name])}")
    if repeated := metrics["posts_also_in_training"]:
        print(f"The training history has {repeated:,} of these {count(len(history), 'post')} too")
    print(f"Wrote {output}")
    return metrics


def _predictions(norms: Norms, history: list[Share]) -> pd.DataFrame:
    rows = []
    for number, share in enumerate(history, 1):
        hidden = dict.fromkeys(share.shared_with, False) | dict.fromkeys(share.hidden_from, True)
        people = [person for person in hidden if person not in share.exceptions]
        blocked = norms.blocked(share.subjects, share.attributes)
        advice = norms.advise(share.subjects, share.attributes, people)
        warned, id = set(advice), share.id or str(number)
        rows += [
            (id, person, hidden[person], person in blocked, person in warned, why.risk)
            for person, why in advice.reasons.items()
        ]
    return pd.DataFrame(rows, columns=["id", "person", "hidden", "blocked", "warned", "risk"])


def _read(data: DictConfig, repository: Repository) -> list[Share]:
    hint = "; to take new names as new people, add data.add_people=true"
    directory = Directory.of(repository, admit=data.add_people, hint=hint)
    vocabulary = NormsService(repository).vocabulary()
    cells = CellReader(dates=data.dates, option="data.{}={}")
    ignore = [data.ignore] if isinstance(data.ignore, str) else list(map(str, data.ignore))
    history = read_history(Path(str(data.path)), directory, vocabulary, ignore=ignore, cells=cells)
    attributes = sorted({name for share in history for name in share.attributes})
    print(
        printable(f"Read {count(len(history), 'post')}; attributes: {some(attributes) or 'none'}")
    )
    if directory.admitted:
        print(printable(f"In no group: {some(directory.admitted)}"))
    return history


def _is_as_trained(folder: Path) -> bool:
    """A model is a repository, so the user may have recorded decisions in it since."""
    metrics = folder / "metrics.json"
    return metrics.exists() and _checksum(folder).encode() in metrics.read_bytes()


def _checksum(folder: Path) -> str:
    return sha256((folder / MODEL).read_bytes()).hexdigest()


def _guard(inputs: list[object], output: Path, results: list[str]) -> None:
    files = [Path(str(path)) for path in inputs if path is not None]
    refuse_overwriting(files, [output / name for name in results])


def _content(share: Share) -> object:
    return tuple(map(frozenset, (share.subjects, share.conditions, share.hidden_from)))


def _in_words(found: Mapping[str, float | None]) -> str:
    return "  ".join(f"{name} {'-' if x is None else f'{x:.1%}'}" for name, x in found.items())
