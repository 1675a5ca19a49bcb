"""DMN's hit policies, as expressions."""

from dataclasses import dataclass

from minexp.errors import MinExpError
from minexp.rules.expressions import Call, Constant, Expression, call, joined

_NOTHING, _ZERO = Constant(None), Constant(0.0)


@dataclass(frozen=True)
class Output:
    """One output column of a decision table.

    Attributes:
        entries: One for each row.
        priorities: Its listed values, the most important first.
        default: Its value when no row matches.
    """

    name: str
    entries: list[Expression]
    priorities: list[Expression]
    default: Expression = _NOTHING


@dataclass(frozen=True)
class DecisionTable:
    """Attributes:
    aggregation: Empty unless the policy is COLLECT.
    conditions: One for each row.
    allowed: That the inputs are among their listed values. If not, the table gives nothing.
    """

    policy: str
    aggregation: str
    conditions: list[Expression]
    outputs: list[Output]
    allowed: Expression

    @property
    def gives_a_list(self) -> bool:
        return self.policy in ("RULE ORDER", "OUTPUT ORDER", "COLLECT") and not self.aggregation

    def value(self, output: Output) -> Expression:
        """Rows of a UNIQUE or ANY table that match together but disagree give no value."""
        value = self._by_policy(output)
        return value if self.allowed == Constant(True) else call("if", self.allowed, value)

    def _by_policy(self, output: Output) -> Expression:
        rows = list(range(len(self.conditions)))
        match self.aggregation or self.policy:
            case "UNIQUE" | "ANY":
                return self._matching("only", rows, output)
            case "FIRST":
                return self._matching("if", rows, output)
            case "PRIORITY":
                return self._matching("if", sorted(rows, key=self._priority), output)
            case "MIN" | "MAX":
                numbers = [_number(entry) for entry in output.entries]
                rows.sort(key=numbers.__getitem__, reverse=self.aggregation == "MAX")
                return self._matching("if", rows, output)
            case "SUM":
                return self._added(output.entries, output.default)
            case "COUNT":
                default = _ZERO if output.default == _NOTHING else output.default
                return self._added([Constant(1.0)] * len(rows), default)
        name = f"{self.policy} {self.aggregation}".strip()
        raise MinExpError(f"the hit policy {name} is not supported here")

    def members(self, output: Output) -> dict[Constant, Expression]:
        """For a table that gives a list: each value, and the condition that it is in the list."""
        no_match = call("not", joined("or", self.conditions))
        found: dict[Constant, list[Expression]] = {}
        for entry, condition in zip(
            [*output.entries, output.default], [*self.conditions, no_match], strict=True
        ):
            if not isinstance(entry, Constant):
                raise MinExpError(f"a {self.policy} table with computed outputs is not supported")
            found.setdefault(entry, []).append(condition)
        found.pop(_NOTHING, None)
        return {x: call("and", self.allowed, joined("or", own)) for x, own in found.items()}

    def _matching(self, function: str, rows: list[int], output: Output) -> Expression:
        pairs = [x for row in rows for x in (self.conditions[row], output.entries[row])]
        return Call(function, (*pairs, output.default)) if rows else output.default

    def _added(self, entries: list[Expression], default: Expression) -> Expression:
        rows = zip(self.conditions, entries, strict=True)
        otherwise = call("if", joined("or", self.conditions), _ZERO, default)
        return joined("+", [*(call("if", x, entry, _ZERO) for x, entry in rows), otherwise])

    def _priority(self, row: int) -> list[int]:
        ranked = [output for output in self.outputs if output.priorities]
        if not ranked or any(x.entries[row] not in x.priorities for x in ranked):
            raise MinExpError("a PRIORITY table must list all of its output values, in order")
        return [output.priorities.index(output.entries[row]) for output in ranked]


def _number(entry: Expression) -> float:
    if not (isinstance(entry, Constant) and isinstance(entry.value, float)):
        raise MinExpError("COLLECT with MIN or MAX is supported only over plain numbers")
    return entry.value
