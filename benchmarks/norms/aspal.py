"""The baseline: the ASPAL encoding under clingo's core-guided search, its fastest strategy."""

import time
from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path

import clingo

from asp_norms import Share
from asp_norms.programs import program
from undershare.norms.worlds import TABLE_2

TIME_LIMIT = 20.0

_ENCODING = program("share") + Path(__file__).with_suffix(".lp").read_text("utf-8")
_BODIES = "".join(
    f"body({number},{','.join(body)},{length})."
    for number, body in enumerate(product(*(["any", *values] for values in TABLE_2.values())))
    if (length := len(body) - body.count("any"))
)


def optimum(
    people: Sequence[str], groups: Mapping[str, Sequence[str]], history: Sequence[Share]
) -> tuple[int, ...] | None:
    """(errors, size), or None if it is not proved in time. Names must be ASP constants."""
    deadline = time.perf_counter() + TIME_LIMIT
    facts = [_BODIES, f"person({';'.join(people)}).", f"group({';'.join(groups)})."]
    facts += [f"in_si({p},{group})." for group, members in groups.items() for p in members]
    for o, share in enumerate(history):
        facts += [f"object({o}).", *(f"subject({o},{p})." for p in share.subjects)]
        facts += [f"{name}({o},{value})." for name, value in share.conditions]
        facts += [f"shared({o},{p})." for p in share.shared_with]
        facts += [f"hidden({o},{p})." for p in share.hidden_from]
    control = clingo.Control(["--opt-strategy=usc"])
    control.add(_ENCODING + "".join(facts))
    control.ground()
    costs = []
    with control.solve(on_model=lambda model: costs.append(model.cost), async_=True) as search:
        if not search.wait(max(0, deadline - time.perf_counter())):
            search.cancel()
        return tuple(costs[-1]) if search.get().exhausted else None
