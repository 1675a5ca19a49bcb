"""One application, given as typed-in answers. They are read and written as a file's cells are."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd

from minexp import Field, RuleSet, minimize, progress
from undershare.errors import InputError, UsageError, did_you_mean
from undershare.forms.applications import ApplicationReader
from undershare.forms.claims import CLAIMS, check_labels
from undershare.forms.writing import range_in_words, written_forms
from undershare.tables import CellReader, Table, as_text, csv_bytes, is_blank

Answers = Mapping[str, Any]


@dataclass(frozen=True)
class Question:
    """A field to ask for. It holds only what JSON can.

    Attributes:
        name: The key of its answer.
        text: The name in plain words, such as "members 2: age".
        kind: yes/no, number, date or text.
        low, high: The least and the greatest answer, if stated. A date is ISO text.
        whole: Whether a number must be a whole one.
        values: For text, the categories that the rules know.
        takes_other: Whether text may be something else.
        is_list: Whether the answer is the length of a list, such as the household's members.
        cost: Of disclosing it.
        required: Whether it is on the form in any case.
    """

    name: str
    text: str
    kind: str
    low: float | str | None
    high: float | str | None
    whole: bool
    values: list[str]
    takes_other: bool
    is_list: bool
    cost: float
    required: bool


@dataclass(frozen=True)
class Step:
    """Where the wanted labels stand. `next` is None once nothing is left to ask."""

    won: list[str]
    lost: list[str]
    open: list[str]
    next: Question | None


@dataclass(frozen=True)
class Form:
    """A minimised application.

    Attributes:
        labels: What it claims and proves.
        sent: Its cells, as they are written.
        sent_in_words: The same for a lay reader, as in "80 or over".
        coarsened: Those of them that are a range or a set in place of the answer.
        withheld: The answers that it leaves out.
        proofs: For each label, the rule that it proves.
        inferences: What the organisation can deduce all the same.
        cost, optimal: As in `minexp.Minimized`.
        csv: The file to hand in, which `undershare minimize --verify` accepts.
    """

    labels: list[str]
    sent: dict[str, str]
    sent_in_words: dict[str, str]
    coarsened: list[str]
    withheld: dict[str, str]
    proofs: dict[str, str]
    inferences: list[str]
    cost: float
    optimal: bool
    csv: str


class FormService:
    """Asks, decides and minimises for one applicant. It keeps no answers between calls.

    Answers are by field: text as typed, numbers or booleans, with None or "" for none. A list may
    be nested, as in `{"members": [{"age": 70}]}`, or flat, as in `{"members": 1, "members.1.age":
    70}`. An answer that cannot be used is a `UsageError` that names its field.
    """

    def __init__(self, rules: RuleSet) -> None:
        check_labels(rules.labels)
        self.rules = rules
        self._names = list(dict.fromkeys([*rules.required, *rules.field_order]))

    def question(self, name: str) -> Question:
        rules = self.rules
        field = rules.field(name) if name in rules.fields else Field(name, "text")
        text = field.name
        for slot in reversed(field.slots):
            text = text.replace(slot.prefix, f"{slot.entries} {slot.number}: ", 1)
        return Question(
            name=name,
            text=text.replace("_", " ").replace(".", " "),
            kind=field.kind,
            low=field.low.isoformat() if isinstance(field.low, date) else field.low,
            high=field.high.isoformat() if isinstance(field.high, date) else field.high,
            whole=field.whole,
            values=list(rules.words(name)) if name in rules.fields else [],
            takes_other=field.kind == "text" and not field.values,
            is_list=bool(field.each),
            cost=rules.cost(name),
            required=name in rules.required,
        )

    def step(
        self, answers: Answers, claim: Collection[str] | None = None, declined: Collection[str] = ()
    ) -> Step:
        """Which of the labels in `claim` are won, lost and open, and what to ask next.

        Required fields are asked last, and only if some label is won. `declined` fields never are.
        """
        reader, table, typed = self._read(answers)
        with reader.placing_errors(table):
            state = progress(self.rules, typed, claim, declined)
        blank = [x for x in self.rules.required if typed[x].isna().all() and x not in declined]
        blank = [x for x in blank if state.won and not self.rules.is_in_a_list(x)]
        name = state.next or next(iter(blank), None)
        return Step(state.won, state.lost, state.open, self.question(name) if name else None)

    def decide(self, answers: Answers) -> list[str]:
        """The labels that the answers prove."""
        return self.step(answers).won

    def minimize(
        self, answers: Answers, claim: Collection[str] | None = None, ranges: bool = True
    ) -> Form:
        """The smallest form that proves those labels in `claim` which the answers win."""
        reader, table, typed = self._read(answers)
        with reader.placing_errors(table):
            result = minimize(self.rules, typed, claim=claim, ranges=ranges, n_jobs=1)
        form = written_forms(table, reader.columns(table), result, ranges, as_text=True)
        cells = form.drop(columns=CLAIMS).astype(object).iloc[0]
        sent = {str(name): as_text(cell) for name, cell in cells.items() if not is_blank(cell)}
        given = {name: as_text(own[0]) for name, own in table.columns.items()}
        told = result.explain()
        coarse = {x: words for x in sent if (words := range_in_words(told.form[x]))}
        return Form(
            labels=list(told.proofs),
            sent=sent,
            sent_in_words=sent | coarse,
            coarsened=list(coarse),
            withheld={name: cell for name, cell in given.items() if cell and name not in sent},
            proofs={label: str(rule) for label, rule in told.proofs.items()},
            inferences=list(map(str, told.inferences)),
            cost=told.cost,
            optimal=told.optimal,
            csv=csv_bytes(form).decode(),
        )

    def _read(self, answers: Answers) -> tuple[ApplicationReader, Table, pd.DataFrame]:
        reader = ApplicationReader(self.rules, CellReader(option=None), self.rules.required, True)
        given = dict(_flattened(answers, self._names))
        if unknown := sorted(given.keys() - self._names):
            hint = did_you_mean(unknown[0], self._names)
            raise UsageError(f"no rule reads {unknown[0]!r}{hint}")
        cells: dict[str, Any] = {name: (given.get(name),) for name in self._names}
        table = _Answers(Path("answers"), cells, [1])
        return reader, table, reader.typed(table)


def _flattened(answers: Answers, names: list[str], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Each answer under its field's name. A list answers with its length."""
    for key, answer in answers.items():
        name = f"{prefix}{key}"
        has_parts = isinstance(answer, list | Mapping) and any(
            x.startswith(f"{name}.") for x in names
        )
        if has_parts and isinstance(answer, list):
            yield name, len(answer)
            yield from _flattened({str(i): x for i, x in enumerate(answer, 1)}, names, f"{name}.")
        elif has_parts:
            yield from _flattened(answer, names, f"{name}.")
        else:
            yield name, answer


class _Answers(Table):
    def error(self, row: int, column: str, cause: str) -> InputError:
        return InputError(Path(column), cause)
