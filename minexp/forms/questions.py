"""For a form that is being filled in: which labels are won, lost and open, and what to ask next."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from minexp.arrays import Mask, pack, unpack
from minexp.errors import MinExpError
from minexp.names import column_names, listed
from minexp.rules.cells import Cells
from minexp.rules.circuit import Circuit
from minexp.rules.fields import Field
from minexp.rules.gates import Known, Test
from minexp.rules.ruleset import RuleSet

Application = pd.DataFrame | pd.Series | Mapping[str, Any]


@dataclass(frozen=True)
class Progress:
    """The result of `progress`.

    Attributes:
        won: The labels that the answers so far prove.
        lost: The labels that no further answer can prove.
        open: The other labels.
        questions: The fields that bear on an open label, in the order in which to ask them.
    """

    won: list[str]
    lost: list[str]
    open: list[str]
    questions: list[str]

    @property
    def next(self) -> str | None:
        """The field to ask now, or None once no label is open."""
        return self.questions[0] if self.questions else None


def progress(
    rules: RuleSet,
    answers: Application,
    claim: Iterable[str] | None = None,
    declined: Iterable[str] = (),
) -> Progress:
    """Where a partly filled form stands, and which field to ask next.

    The cheapest field comes first, and among equals the one on which the open labels depend most.
    The length of a list is asked before the fields of its entries.

    Args:
        rules: The organisation's rules.
        answers: One application, by field. A field that is absent or missing is not yet answered.
        claim: The labels that the applicant wants. By default, all.
        declined: Fields that she will not or cannot fill in.
    """
    row = one_row(answers)
    row.columns = pd.Index(column_names(row))
    for name in (*row.columns, *listed(declined)):
        if not isinstance(answers, pd.DataFrame | pd.Series) and name not in rules.required:
            rules.field(name)
    row = row.reindex(columns=list(dict.fromkeys([*row.columns, *rules.fields])))
    circuit, evidence = rules.circuit, rules.read(row, strict=False)
    asked_as = _askable(circuit, circuit.cells(row, circuit.columns), set(listed(declined)))
    truth = circuit.evaluate(evidence)
    unanswered = np.array([[number in asked_as] for number in range(len(circuit.columns))], bool)
    possible = circuit.possible(evidence, truth, pack(unanswered.reshape(-1, 1)))
    is_true, is_open = unpack(truth, 1)[:, 0], unpack(possible & ~truth, 1)[:, 0]

    claimed = unpack(rules.claims(claim, row.index), 1)[:, 0]
    labels = dict(
        zip(np.array(rules.labels)[claimed].tolist(), circuit.labels[claimed], strict=True)
    )
    bearing: dict[str, float] = defaultdict(float)
    for number, share in _bearing(circuit, labels.values(), is_open).items():
        bearing[asked_as[number]] += share
    order = {name: position for position, name in enumerate(rules.field_order)}
    return Progress(
        [label for label, node in labels.items() if is_true[node]],
        [label for label, node in labels.items() if not is_true[node] and not is_open[node]],
        [label for label, node in labels.items() if is_open[node]],
        sorted(bearing, key=lambda name: (rules.cost(name), -round(bearing[name], 9), order[name])),
    )


def one_row(application: Application) -> pd.DataFrame:
    if not isinstance(application, pd.DataFrame):
        return pd.DataFrame([dict(application)], index=[0])
    if len(application) != 1:
        raise MinExpError(f"expected one application, not {len(application):,}")
    return application.copy(deep=False)


def _askable(circuit: Circuit, cells: Cells, declined: set[str]) -> dict[int, str]:
    """For a field that may still be filled in: itself, or the list whose length comes first."""
    high = {x.field.name: cells.high[x.number, 0] for x in circuit.columns}

    def first_question(field: Field) -> str | None:
        if not np.isnan(high[field.name]) or field.name in declined:
            return None
        if any(high[slot.entries] < slot.number for slot in field.slots):
            return None
        blank = [slot.entries for slot in field.slots if np.isnan(high[slot.entries])]
        return None if declined.intersection(blank) else [*blank, field.name][0]

    return {x.number: name for x in circuit.columns if (name := first_question(x.field))}


def _bearing(circuit: Circuit, labels: Iterable[int], is_open: Mask) -> dict[int, float]:
    """Each open label has a weight of 1, which each gate divides among its open inputs."""
    weights = np.bincount(np.array(list(labels), np.intp), minlength=len(is_open)).astype(float)
    fields: dict[int, float] = defaultdict(float)
    for number in np.flatnonzero(is_open)[::-1].tolist():
        if not weights[number]:
            continue
        if isinstance(node := circuit.nodes[number], Test | Known):
            fields[node.column] += weights[number]
        else:
            inputs = [x for x in circuit.inputs(number) if is_open[x]]
            weights[inputs] += weights[number] / len(inputs)
    return fields
