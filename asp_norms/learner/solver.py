"""Running clingo under a deadline."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from asp_norms.programs import program

_CORE_GUIDED = ("--opt-strategy=usc,oll,disjoint", "--opt-usc-shrink=min")
_MAX_FACTS = 2_000_000
_FACTS_A_SECOND = 100_000


@dataclass
class Answer:
    """What one run of clingo found.

    Attributes:
        shown: The numbers that the last model shows; None if the search stopped before one.
        lower: What was proved of each level of cost, if the search stopped early.
    """

    shown: list[int] | None = None
    proved: bool = False
    lower: list[float] = field(default_factory=list)


def can_ground(facts: int, deadline: float) -> bool:
    """Grounding cannot be interrupted, so it should start only if it can end in time."""
    return facts <= min(_MAX_FACTS, _FACTS_A_SECOND * (deadline - time.monotonic()))


def facts_of(predicate: str, amounts: Iterable[float]) -> str:
    """A fact `predicate(Rule, Amount)` for each rule, counting from 0."""
    return "".join(f"{predicate}({rule},{amount:.0f})." for rule, amount in enumerate(amounts))


def solve(
    programs: Sequence[str], facts: str, deadline: float, options: Sequence[str] = ()
) -> Answer:
    """Solve the named `.lp` files with these facts. `deadline` is in `time.monotonic`."""
    import clingo  # noqa: PLC0415 (advice and checks never solve)

    answer = Answer()
    if time.monotonic() >= deadline:
        return answer
    control = clingo.Control([*_CORE_GUIDED, *options])
    control.add("".join(map(program, programs)) + facts)
    control.ground()
    last: Sequence[clingo.Symbol] | None = None

    def keep(model: clingo.Model) -> None:
        nonlocal last
        last = model.symbols(shown=True)

    # Clingo has no time limit of its own, and only short waits let Ctrl-C through.
    with control.solve(on_model=keep, async_=True) as search:
        while not search.wait(min(0.1, max(0, deadline - time.monotonic()))):
            if time.monotonic() >= deadline:
                search.cancel()
        answer.proved = search.get().exhausted
    if last is not None:
        answer.shown = [symbol.number for symbol in last]
    if not answer.proved:
        answer.lower = control.statistics["summary"].get("lower", [])
    return answer
