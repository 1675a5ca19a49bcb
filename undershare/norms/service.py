"""Everything that a user can do with her norms. The commands and the web page both call this."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

import token_mtl
from asp_norms import (
    ANYONE,
    ASPECT,
    ASPECT_GROUP,
    ME,
    TIMING,
    Advice,
    Attributes,
    Norms,
    Rule,
    Settings,
    Share,
    check_limits,
)
from undershare.errors import UsageError
from undershare.norms import report
from undershare.norms.attributes import typed_pairs
from undershare.norms.names import Directory, as_list, is_everyone, is_me, is_typo, nearest
from undershare.norms.views import (
    Entry,
    Group,
    GroupsImport,
    HistoryImport,
    Learning,
    Post,
    Prompt,
    Recipient,
    Recommendation,
    Recorded,
    RuleEntry,
)
from undershare.norms.workspace import Workspace
from undershare.tables import key

# What the first questions are about, before any post has an attribute.
_FIRST_ASPECTS = ("health_condition", "salary", "drug_alcohol", "home_address", "religion")
_NO_ATTRIBUTES = "It has no attributes, so no rule can be learned from it."


class NormsService(Workspace):
    """One user's groups, decisions and rules, under the names that she types.

    Several threads may call one instance. A mistake in the input raises `UsageError` or
    `NormsError`, and changes nothing.

    Args:
        repository: The repository or its file; by default $UNDERSHARE_REPOSITORY, or else
            norms.db. It is created when the first group or person is added.
        detector: Gives the detector, and is called only when a post's text must be read.
    """

    # Groups

    def groups(self) -> list[Group]:
        """Every group, and last the contacts who are in none."""
        repository = self.repository
        members, circles = repository.groups(), repository.tags()
        groups = [Group(name, circles.get(name), people) for name, people in members.items()]
        if loners := set(repository.people()).difference(*members.values()):
            groups.append(Group(None, None, sorted(loners)))
        return groups

    def import_groups(self, path: Path) -> GroupsImport:
        """Read an address book or a table. It replaces what a file of its name brought before."""
        from undershare.norms.readers.groups import read_groups  # noqa: PLC0415

        book = read_groups(path)
        check_limits(groups=len(book.groups))
        with self._lock:
            repository = self._created()
            directory = Directory.of(repository, admit=True)
            groups, people = directory.respelled(book.groups), map(directory.person, book.people)
            changes = repository.import_groups(
                groups, people, platform=book.platform, export=path.name
            )
        return GroupsImport(len(book.groups), len(book.people), changes.joined, changes.left)

    def join(self, group: str | None, people: Iterable[str], *, new: bool = False) -> Group:
        """Put people in a group, or with None among the contacts. Both may be new.

        A new group whose name is almost a known one's is an error, unless `new` says it is meant.
        """
        people = as_list(people)
        for name in people if group is None else [group, *people]:
            if not name.strip() or is_me(name) or is_everyone(name):
                raise UsageError(f"{name!r} cannot be the name of a person or a group")
        with self._lock:
            repository = self._created()
            directory = Directory.of(repository, admit=True)
            if group and not (new or directory.knows(group)) and is_typo(group, directory.groups):
                hint = nearest(group, directory.groups)
                raise UsageError(f"there is no group {group!r}{hint}; to create it, add --new")
            [(name, members)] = directory.respelled({group or "": people}).items()
            repository.join(None if group is None else name, members)
            return Group(None, None, members) if group is None else self._group(name)

    def leave(self, group: str, people: Iterable[str]) -> Group:
        """Take people out of a group. They stay contacts."""
        with self._lock:
            directory = self.directory()
            name = directory.group(group)
            self.repository.leave(name, map(directory.person, as_list(people)))
            return self._group(name)

    def set_circle(self, group: str, circle: str | None) -> Group:
        """Say which of `token_mtl.CIRCLES` a group is, or with None that it is none."""
        if circle is not None and circle not in token_mtl.CIRCLES:
            raise UsageError(f"there is no circle {circle!r}{nearest(circle, token_mtl.CIRCLES)}")
        with self._lock:
            name = self.directory().group(group)
            self.repository.set_tag(name, circle)
            return self._group(name)

    def erase_person(self, person: str) -> None:
        """Remove someone for good, as `Repository.erase_person` does."""
        with self._lock:
            self.repository.erase_person(self.directory().person(person))

    # Decisions

    def history(self, last: int | None = None) -> list[Entry]:
        """The posts, oldest first; or only the `last` so many."""
        with self._lock:
            repository, groups = self.repository, self.repository.groups()
            if last is None:
                return [report.entry(share, groups) for share in repository.history()]
            posts = repository.history(recipients=False)[::-1][:last]
            return [report.entry(repository.post(str(post.id)), groups) for post in posts[::-1]]

    def record(
        self,
        post: Post,
        to: Iterable[str] = (),
        hidden: Iterable[str] = (),
        *,
        id: str | None = None,
        note: str = "",
    ) -> Recorded:
        """Record who got a post (`to`) and who did not (`hidden`): people, groups or `everyone`."""
        with self._lock:
            directory = self.directory()
            audience = directory.audience(to, hidden)
            if not any(audience):
                raise UsageError("say who got the post with --to, and who did not with --not")
            subjects = directory.subjects(post.about)
            attributes, warnings = self._attributes(post, refuse="typos")
            share = Share(subjects, attributes, *audience, id=id, date=post.when, note=note)
            before = self.norms()
            stored = self.repository.post(self.repository.record(share))
            learning = self._learning(before, warnings if attributes else [_NO_ATTRIBUTES])
            return Recorded(report.entry(stored, directory.groups), learning)

    def correct(
        self,
        id: str,
        post: Post | None = None,
        to: Iterable[str] = (),
        hidden: Iterable[str] = (),
        *,
        note: str | None = None,
        without: Iterable[str] = (),
    ) -> Recorded:
        """Change what is given of a recorded post, and keep the rest.

        Args:
            post: New subjects, and new values for the attributes that it has.
            to, hidden: The people whose decisions change.
            without: Attributes to take away.
        """
        post = post or Post()
        with self._lock:
            old, directory = self._post(id), self.directory()
            given, withheld = directory.audience(to, hidden)
            changed = {*given, *withheld}
            attributes, warnings = self._attributes(post, refuse="typos")
            # An aspect's group goes with the aspect, and a time with its date.
            replaced = (
                {ASPECT, ASPECT_GROUP} if attributes.keys() & {ASPECT, ASPECT_GROUP} else set()
            )
            replaced.update(TIMING if post.when else ())
            kept = dict(old.attributes)
            for name in as_list(without):
                if not (found := [own for own in kept if key(own) == key(name)]):
                    raise UsageError(f"the post has no attribute {name!r}{nearest(name, kept)}")
                del kept[found[0]]
            new = replace(
                old,
                subjects=directory.subjects(post.about) if post.about else old.subjects,
                attributes={name: kept[name] for name in kept.keys() - replaced} | {**attributes},
                shared_with=[*(p for p in old.shared_with if p not in changed), *given],
                hidden_from=[*(p for p in old.hidden_from if p not in changed), *withheld],
                date=post.when or old.date,
                note=old.note if note is None else note,
            )
            before = self.norms()
            self.repository.correct(new)
            return Recorded(report.entry(new, directory.groups), self._learning(before, warnings))

    def undo(self, id: str | None = None) -> Recorded:
        """Erase a post, by default the latest, with all that was learned from it."""
        with self._lock:
            share, before = self._post(id), self.repository.norms()
            self.repository.erase_post(str(share.id))
            return Recorded(report.entry(share, self.repository.groups()), self._learning(before))

    def mark_exception(
        self, id: str, people: Iterable[str] | None = None, *, undo: bool = False
    ) -> Learning:
        """Leave a post's decisions for these people (by default, all) out of learning."""
        with self._lock:
            share, before = self._post(id), self.repository.norms()
            chosen = None if people is None else self.directory().expand(people)
            self.repository.mark_exception(str(share.id), chosen, undo=undo)
            return self._learning(before)

    def import_history(
        self,
        path: Path,
        *,
        ignore: Collection[str] = (),
        dates: str | None = None,
        overwrite: bool = False,
        add_people: bool = False,
    ) -> HistoryImport:
        """Read a table of past decisions. A second import of a row adds nothing.

        Args:
            ignore: Columns that are no attributes.
            dates: "dmy" or "mdy", if the file leaves that open.
            overwrite: Whether a row may replace a different post that has its id.
            add_people: Whether an unknown name is a new person, instead of an error.
        """
        from undershare.norms.readers.history import read_history  # noqa: PLC0415
        from undershare.tables import CellReader  # noqa: PLC0415

        unchecked = 0

        def detect(texts: list[str]) -> list[list[str] | None]:
            nonlocal unchecked
            aspects = self._detect(texts)
            unchecked += aspects.count(None)
            return aspects

        with self._lock:
            hint = "; to take new names as new people, add --add-people"
            directory = Directory.of(self.repository, admit=add_people, hint=hint)
            vocabulary, cells = self.vocabulary(), CellReader(dates=dates)
            posts = read_history(
                path, directory, vocabulary, ignore=ignore, cells=cells, detect=detect
            )
            conditions = sorted({condition for post in posts for condition in post.conditions})
            warnings = self.vocabulary().doubtful(conditions)
            if unchecked:
                texts = report.count(unchecked, "text")
                warnings.append(f"{texts} could not be checked, and so gave no aspects.")
            if directory.admitted:
                warnings.append(f"New people, in no group: {report.some(directory.admitted)}")
            before = self.norms()
            changed = self.repository.import_history(posts, overwrite=overwrite)
            names = sorted({condition.attribute for condition in conditions})
            return HistoryImport(len(posts), changed, names, self._learning(before, warnings))

    # Rules

    def rules(self) -> list[RuleEntry]:
        """The user's own rules, then the learned ones."""
        return report.rule_entries(self.repository.norms())

    def summary(self) -> str:
        """How many rules were learned, and how much they leave unexplained."""
        return report.summary(self.repository.norms())

    def add_rule(
        self,
        *,
        about: str | None = None,
        hidden: str | None = None,
        only: Iterable[str] = (),
        never: str | None = None,
        always: str | None = None,
        attributes: Mapping[str, str | Sequence[str]] | None = None,
        unless: Mapping[str, str | Sequence[str]] | None = None,
        new: bool = False,
    ) -> tuple[str, Learning]:
        """State a rule, with one of `hidden`, `only`, `never` and `always`. Returns its sentence.

        Args:
            about: A group, `me` or `anyone`. By default `me`, and `anyone` for one person's rule.
            hidden: The group, or the person, to hide the posts from.
            only: The groups to which the posts are limited.
            never, always: The person who never or always sees them.
            attributes: The values that a post must all have.
            unless: The values of which it must have none.
            new: Whether an attribute or value that looks like a mistake is meant.
        """
        with self._lock:
            directory, vocabulary = self.directory(), self.vocabulary()
            if hidden is not None and never is None and directory.is_person(hidden):
                hidden, never = None, hidden
            pairs, exempt = typed_pairs(attributes or {}), typed_pairs(unless or {})
            warnings = vocabulary.check(pairs + exempt, refuse="nothing" if new else "unknown")
            warnings += _several_values(pairs)
            rule = Rule(
                _rule_subjects(about, directory, personal=(never, always) != (None, None)),
                None if hidden is None else directory.group(hidden),
                vocabulary.spelled(pairs),
                only_to=list(map(directory.group, as_list(only))),
                never_to=None if never is None else directory.person(never),
                always_to=None if always is None else directory.person(always),
                unless=vocabulary.spelled(exempt),
            )
            before = self.norms()
            self.repository.add_rule(rule)
            return str(rule), self._learning(before, warnings)

    def remove_rule(self, rule: int | str) -> tuple[str, Learning]:
        """Drop a rule, given by its sentence or by a stated rule's number. Returns the sentence.

        For a learned rule, the decisions behind it are marked as exceptions, which can be undone.
        """
        with self._lock:
            before = self.repository.norms()
            for number, own in enumerate(before.own_rules, 1):
                if rule in (number, str(own)):
                    self.repository.remove_rule(own)
                    return str(own), self._learning(before)
            for learned in before.learned:
                if rule == str(learned):
                    self.repository.dismiss_rule(learned)
                    return str(learned), self._learning(before)
        raise UsageError(f"you have no rule {rule!r}; see `undershare norms rules`")

    def configure(self, **changes: Any) -> Settings:
        """Change some of the `asp_norms.Settings`, or none. Returns them all."""
        with self._lock:
            settings = replace(self.repository.settings(), **changes)
            if changes:
                self.repository.configure(settings)
            return settings

    # Advice

    def advise(self, post: Post, to: Iterable[str] | None = None) -> Recommendation:
        """Say whom the norms remove from a post's audience, which is by default everyone.

        The post's time is by default now. `undershare.review` adds the survey's guidelines.
        """
        advice, attributes, warnings = self.consult(post, to)
        recipients = {
            person: Recipient(reason.verdict.name.lower(), reason.risk, str(reason))
            for person, reason in advice.reasons.items()
        }
        parties = advice.remove, advice.post_to
        return Recommendation(
            list(advice), attributes, recipients, *parties, advice.lines(), warnings
        )

    def consult(
        self, post: Post, to: Iterable[str] | None = None
    ) -> tuple[Advice, Attributes, list[str]]:
        """`advise`, as the library's `Advice`, with the post's attributes and any warnings."""
        with self._lock:
            directory = self.directory()
            subjects = directory.subjects(post.about)
            recipients = directory.people if to is None else directory.expand(to)
            timed = replace(post, when=post.when or datetime.now())
            attributes, warnings = self._attributes(timed, refuse="unknown")
            norms = self.norms()
        return norms.advise(subjects, attributes, recipients), attributes, warnings

    def question(self) -> Prompt:
        """The question whose answer would teach the most."""
        with self._lock:
            norms = self.norms()
            posts = self.repository.history(recipients=False)
        values: dict[str, set[str]] = {}
        for name, value in {condition for post in posts for condition in post.conditions}:
            values.setdefault(name, set()).add(value)
        if ASPECT in values or not values:
            values.setdefault(ASPECT, set()).update(_FIRST_ASPECTS)
        # Someone who has only ever posted about herself is not asked about others.
        subjects = None if any(post.subjects for post in posts) else ()
        question = norms.question(values, subjects)
        attributes = {name: str(value) for name, value in question.attributes.items()}
        return Prompt(str(question), Post(question.subjects, attributes, new=True))

    def _group(self, name: str) -> Group:
        return next(group for group in self.groups() if group.name == name)

    def _post(self, id: str | None) -> Share:
        ids = [str(post.id) for post in self.repository.history(recipients=False)]
        if not ids:
            raise UsageError("there is no post in the history")
        if id is not None and id not in ids:
            raise UsageError(f"there is no post {id!r}{nearest(id, ids)}")
        return self.repository.post(ids[-1] if id is None else id)

    def _learning(self, before: Norms, warnings: Sequence[str] = ()) -> Learning:
        after = self.repository.norms()
        added = [str(rule) for rule in after.learned if rule not in before.learned]
        dropped = [str(rule) for rule in before.learned if rule not in after.learned]
        return Learning(added, dropped, report.summary(after), warnings)


def _several_values(pairs: list[tuple[str, str]]) -> list[str]:
    """Several values in a rule mean "and", where a user may well have meant "or"."""
    counts = Counter(name for name, _ in {(key(name), key(value)) for name, value in pairs})
    several = [name for name, count in counts.items() if count > 1]
    if timing := TIMING.keys() & several:
        raise UsageError(f"a post has only one {min(timing)}; state a rule for each value")
    advice = "For posts with any one of them, state a rule for each."
    return [f"It applies only to posts with every {name} given. {advice}" for name in several]


def _rule_subjects(about: str | None, directory: Directory, *, personal: bool) -> str:
    if about is None:
        return ANYONE if personal else ME
    if is_me(about):
        return ME
    if key(about) in ("anyone", "everyone") and not directory.knows(about):
        return ANYONE
    return directory.group(about)
