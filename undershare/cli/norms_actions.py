"""What each action of `undershare norms` does. Each gives the lines to print."""

import json
from argparse import Namespace
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace

import token_mtl
from asp_norms import ME, Repository, Rule, Share, describe
from asp_norms.share import Attributes
from undershare.errors import UsageError, did_you_mean
from undershare.norms import report
from undershare.norms.history_names import ASPECT, Directory
from undershare.norms.report import count, some

Lines = Iterator[str]


def import_groups(arguments: Namespace) -> Lines:
    from undershare.norms.groups import read_groups  # noqa: PLC0415

    found = read_groups(arguments.file)
    repository, directory = _open(arguments, create=True)
    changes = repository.import_groups(
        directory.respelled(found.groups),
        map(directory.person, found.people),
        platform=found.platform,
        export=arguments.file.name,
    )
    read = f"{count(len(found.groups), 'group')} and {count(len(found.people), 'person')}"
    yield f"Read {read}: {count(len(changes.joined), 'membership')} added."
    if changes.left:
        yield f"Removed: {some(f'{person} from {group}' for group, person in changes.left)}"


def import_history(arguments: Namespace) -> Lines:
    from undershare.norms.history import read_history  # noqa: PLC0415
    from undershare.tables.cells import CellReader  # noqa: PLC0415

    repository, directory = _open(arguments)
    unchecked = 0

    def detect(texts: list[str]) -> Sequence[Sequence[str] | None]:
        nonlocal unchecked
        aspects = _detect(arguments, texts)
        unchecked += sum(found is None for found in aspects)
        return aspects

    cells = CellReader(dates=arguments.dates)
    posts = read_history(
        arguments.file, directory, ignore=arguments.ignore, cells=cells, detect=detect
    )
    changed = repository.import_history(posts, overwrite=arguments.overwrite)
    yield f"Read {count(len(posts), 'post')}: {changed:,} new or changed."
    yield f"Attributes: {some(sorted({name for p in posts for name in p.attributes})) or 'none'}"
    if unchecked:
        yield f"{count(unchecked, 'text')} could not be checked, and so have no aspects."
    yield from _strangers(directory)
    yield report.summary(repository.norms())


def groups(arguments: Namespace) -> Lines:
    repository = _repository(arguments)
    members, circles = repository.groups(), repository.tags()
    for name, people in members.items():
        yield f"{name}{f' [{circles[name]}]' if name in circles else ''}: {', '.join(people)}"
    if loners := set(repository.people()).difference(*members.values()):
        yield f"In no group: {', '.join(sorted(loners))}"


def join(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments, create=True)
    [(group, people)] = directory.respelled({arguments.group: arguments.people}).items()
    repository.join(group, people)
    yield f"{group}: {some(repository.groups()[group])}"


def leave(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    group = directory.group(arguments.group)
    repository.leave(group, map(directory.person, arguments.people))
    yield f"{group}: {some(repository.groups()[group])}"


def circle(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    group = directory.group(arguments.group)
    repository.set_tag(group, None if arguments.circle == "none" else arguments.circle)
    yield f"{group}: {arguments.circle}"


def record(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    if not (arguments.to or arguments.hidden):
        raise UsageError("say who got the post with --to, and who did not with --not")
    audience = directory.audience(arguments.to, arguments.hidden)
    subjects, attributes = directory.subjects(arguments.about), _attributes(arguments, directory)
    share = Share(subjects, attributes, *audience, id=arguments.id)
    before = repository.norms().learned
    yield f"Recorded {report.post(replace(share, id=repository.record(share)))}."
    if not attributes:
        yield "It has no attributes, so no rule can be learned from it; see --with and --text."
    yield from _strangers(directory)
    after = repository.norms()
    yield from (f"New rule: {rule}" for rule in after.learned if rule not in before)
    yield from (f"Dropped: {rule}" for rule in before if rule not in after.learned)
    yield report.summary(after)


def advise(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    subjects, attributes = directory.subjects(arguments.about), _attributes(arguments, directory)
    norms = repository.norms()
    recipients = directory.expand(arguments.to) or sorted({*repository.people(), *norms.people})
    advice = norms.advise(subjects, attributes, recipients)
    if arguments.json:
        reasons = {
            person: {"verdict": why.verdict.name.lower(), "risk": why.risk, "reason": str(why)}
            for person, why in advice.reasons.items()
        }
        yield json.dumps({"remove": list(advice), "attributes": attributes, "recipients": reasons})
    else:
        yield from _strangers(directory)
        yield from advice.lines()


def history(arguments: Namespace) -> Lines:
    for share in _repository(arguments).history():
        yield report.post(share)
        for role in ("shared_with", "hidden_from", "exceptions"):
            if people := getattr(share, role):
                yield f"    {role.replace('_', ' ')}: {some(people)}"


def rules(arguments: Namespace) -> Lines:
    norms = _repository(arguments).norms()
    yield from (
        norms.asp().split("\n") if arguments.asp else report.rule_lines(norms, arguments.support)
    )


def add_rule(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    about = ME if arguments.about.lower() == "me" else directory.group(arguments.about)
    when = directory.attributes(arguments.attributes)
    repository.add_rule(rule := Rule(about, directory.group(arguments.hidden), when))
    yield f"Added: {rule}"


def remove_rule(arguments: Namespace) -> Lines:
    repository = _repository(arguments)
    own = dict(enumerate(repository.norms().own_rules, 1))
    if arguments.number not in own:
        raise UsageError(f"you have no rule {arguments.number}; see `undershare norms rules`")
    repository.remove_rule(own[arguments.number])
    yield f"Removed: {own[arguments.number]}"


def unexplained(arguments: Namespace) -> Lines:
    decisions = _repository(arguments).norms().unexplained
    yield from report.decision_lines(decisions) if decisions else ["Every decision is explained."]


def exception(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    people = directory.expand(arguments.people) if arguments.people else None
    repository.mark_exception(arguments.post, people, undo=arguments.undo)
    yield report.summary(repository.norms())


def question(arguments: Namespace) -> Lines:
    yield str(_repository(arguments).norms().question())
    yield "Answer with `undershare norms record`."


def repairs(arguments: Namespace) -> Lines:
    suggested = _repository(arguments).norms().repairs()
    yield from map(str, suggested) if suggested else ["No repair is suggested."]


def settings(arguments: Namespace) -> Lines:
    repository = _repository(arguments)
    current = asdict(repository.settings())
    if given := {n: value for n in current if (value := getattr(arguments, n)) is not None}:
        if given.get("max_conditions") == 0:
            given["max_conditions"] = None
        repository.configure(replace(repository.settings(), **given))
    for name, value in (current | given).items():
        yield f"{name.replace('_', '-')}: {'no limit' if value is None else value}"


def erase(arguments: Namespace) -> Lines:
    repository, directory = _open(arguments)
    if arguments.post is None:
        repository.erase_person(directory.person(arguments.person))
    else:
        repository.erase_post(arguments.post)
    yield "Erased."


def _repository(arguments: Namespace) -> Repository:
    if not arguments.repository.exists():
        start = "start one with `undershare norms import-groups` or `join`"
        raise UsageError(f"{arguments.repository}: there is no such repository; {start}")
    return Repository(arguments.repository)


def _open(arguments: Namespace, create: bool = False) -> tuple[Repository, Directory]:
    repository = Repository(arguments.repository) if create else _repository(arguments)
    return repository, Directory.of(repository)


def _attributes(arguments: Namespace, directory: Directory) -> Attributes:
    def analyse(text: str) -> Attributes | None:
        [aspects] = _detect(arguments, [text])
        return None if aspects is None else {ASPECT: aspects}

    given = directory.attributes(arguments.attributes)
    return describe(given, text=arguments.text, when=arguments.when, analyse=analyse)


def _detect(arguments: Namespace, texts: list[str]) -> Sequence[Sequence[str] | None]:
    return token_mtl.Detector.load(arguments.model).predict(texts)


def _strangers(directory: Directory) -> Lines:
    if names := list(directory.strangers.values()):
        hint = did_you_mean(names[0], directory.names) if len(names) == 1 else ""
        yield f"Not among your contacts, so no rule covers them: {some(names)}{hint}"
