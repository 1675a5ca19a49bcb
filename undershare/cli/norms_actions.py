"""What each action of `undershare norms` prints. The work is done by `NormsService`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import asdict, fields, replace

import token_mtl
from asp_norms import Settings
from undershare.cli import asking
from undershare.errors import UsageError
from undershare.norms import report
from undershare.norms.report import count, some
from undershare.norms.service import NormsService
from undershare.norms.views import Group, Post

Lines = Iterator[str]


def service_for(arguments: Namespace) -> NormsService:
    model = getattr(arguments, "model", None)
    return NormsService(arguments.repository, lambda: token_mtl.Detector.load(model))


def import_groups(service: NormsService, arguments: Namespace) -> Lines:
    done = service.import_groups(arguments.file)
    read = f"{count(done.groups, 'group')} and {count(done.people, 'person')}"
    yield f"Read {read}: {count(len(done.joined), 'membership')} added."
    if done.left:
        yield f"Removed: {some(f'{person} from {group}' for group, person in done.left)}"


def import_history(service: NormsService, arguments: Namespace) -> Lines:
    options = {name: getattr(arguments, name) for name in ("ignore", "dates", "overwrite")}
    done = service.import_history(arguments.file, add_people=arguments.add_people, **options)
    yield f"Read {count(done.posts, 'post')}: {done.changed:,} new or changed."
    yield f"Attributes: {some(done.attributes) or 'none'}"
    yield from done.learning.warnings
    yield done.learning.summary


def groups(service: NormsService, arguments: Namespace) -> Lines:
    for group in service.groups():
        yield f"{_heading(group)}: {', '.join(group.people)}"


def add_people(service: NormsService, arguments: Namespace) -> Lines:
    yield f"Added: {some(service.join(None, arguments.people).people)}"


def join(service: NormsService, arguments: Namespace) -> Lines:
    group = service.join(arguments.group, arguments.people, new=arguments.new)
    yield f"{group.name}: {some(group.people)}"


def leave(service: NormsService, arguments: Namespace) -> Lines:
    group = service.leave(arguments.group, arguments.people)
    yield f"{group.name}: {some(group.people)}"


def circle(service: NormsService, arguments: Namespace) -> Lines:
    chosen = None if arguments.circle == "none" else arguments.circle
    yield f"{service.set_circle(arguments.group, chosen).name}: {arguments.circle}"


def record(service: NormsService, arguments: Namespace) -> Lines:
    audience = arguments.to, arguments.hidden
    done = service.record(_post(arguments), *audience, id=arguments.id, note=arguments.note or "")
    yield from report.recorded_lines("Recorded", done)


def correct(service: NormsService, arguments: Namespace) -> Lines:
    changes = _post(arguments), arguments.to, arguments.hidden
    if changes == (Post(), [], []) and arguments.note is None and not arguments.without:
        raise UsageError("say what to change, with --to, --not, --about, --with or --note")
    done = service.correct(arguments.post, *changes, note=arguments.note, without=arguments.without)
    yield from report.recorded_lines("Corrected", done)


def undo(service: NormsService, arguments: Namespace) -> Lines:
    yield from report.recorded_lines("Undid", service.undo(arguments.post))


def advise(service: NormsService, arguments: Namespace) -> Lines:
    advice = service.advise(_post(arguments), arguments.to or None)
    if arguments.json:
        yield json.dumps({name: part for name, part in asdict(advice).items() if name != "lines"})
        return
    yield from advice.warnings
    yield from advice.lines
    if arguments.people:
        yield f"To remove: {report.named(advice.remove_by_group) or 'nobody'}"
        yield f"No objection to: {report.named(advice.post_to) or 'nobody'}"


def history(service: NormsService, arguments: Namespace) -> Lines:
    for entry in service.history(arguments.last):
        yield from report.entry_lines(entry, arguments.people)


def rules(service: NormsService, arguments: Namespace) -> Lines:
    norms = service.repository.norms()
    if arguments.asp:
        yield from norms.asp().split("\n")
    else:
        yield from report.rule_lines(norms, arguments.support)


def add_rule(service: NormsService, arguments: Namespace) -> Lines:
    options = ("about", "hidden", "only", "never", "always", "new")
    given = {name: getattr(arguments, name) for name in options}
    when, unless = _attributes(arguments.attributes), _attributes(arguments.unless)
    sentence, learning = service.add_rule(attributes=when, unless=unless, **given)
    yield f"Added: {sentence}"
    yield from report.change_lines(learning)


def remove_rule(service: NormsService, arguments: Namespace) -> Lines:
    rule = arguments.rule.strip()
    sentence, learning = service.remove_rule(int(rule) if rule.isdecimal() else rule)
    yield f"Removed: {sentence}"
    yield from report.change_lines(replace(learning, dropped=()))


def unexplained(service: NormsService, arguments: Namespace) -> Lines:
    decisions = service.repository.norms().unexplained
    yield from report.decision_lines(decisions) if decisions else ["Every decision is explained."]


def exception(service: NormsService, arguments: Namespace) -> Lines:
    done = service.mark_exception(arguments.post, arguments.people or None, undo=arguments.undo)
    yield from report.learning_lines(done)


def question(service: NormsService, arguments: Namespace) -> Lines:
    prompt = service.question()
    yield prompt.sentence
    to, hidden = arguments.to, arguments.hidden
    answer: asking.Answer | None
    if to or hidden:
        answer = to or asking.others(hidden), hidden or asking.others(to)
    elif asking.is_terminal():
        answer = asking.who_should_not_see(service.directory())
    else:
        yield "Answer with `undershare norms question --not NAME`, or `--to NAME` for only them."
        return
    if answer:
        done = service.record(prompt.post, *answer, note="answer to a question")
        yield from report.recorded_lines("Recorded", done)


def repairs(service: NormsService, arguments: Namespace) -> Lines:
    suggested = service.repository.norms().repairs()
    yield from map(str, suggested) if suggested else ["No repair is suggested."]


def settings(service: NormsService, arguments: Namespace) -> Lines:
    names = [field.name for field in fields(Settings)]
    changes = {name: getattr(arguments, name) for name in names if name in arguments}
    for name, value in asdict(service.configure(**changes)).items():
        yield f"{name.replace('_', '-')}: {_setting(name, value)}"


def erase(service: NormsService, arguments: Namespace) -> Lines:
    if arguments.post is None:
        service.erase_person(arguments.person)
    else:
        service.undo(arguments.post)
    yield "Erased."


def _setting(name: str, value: object) -> object:
    if value is None:
        return "auto" if name == "condition_cost" else "no limit"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


def _heading(group: Group) -> str:
    if group.name is None:
        return "In no group"
    return f"{group.name} [{group.circle}]" if group.circle else group.name


def _post(arguments: Namespace) -> Post:
    about, attributes = tuple(arguments.about), _attributes(arguments.attributes)
    return Post(about, attributes, arguments.text, arguments.when, arguments.new)


def _attributes(pairs: list[tuple[str, str]]) -> dict[str, list[str]]:
    attributes: dict[str, list[str]] = {}
    for name, value in pairs:
        attributes.setdefault(name, []).append(value)
    return attributes
