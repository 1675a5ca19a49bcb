"""A rule set's rules as nodes, and the circuit that evaluates them."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from minexp.errors import MinExpError
from minexp.rules.circuit import Circuit
from minexp.rules.compiler import Compiler
from minexp.rules.definitions import Definitions, located
from minexp.rules.logic import AtomicRule

Places = Mapping[AtomicRule, str]  # where each rule was written, for messages


class Compiled:
    """Attributes:
    rules: The node of each atomic rule, label by label.
    form, literals, bare_words, today: As in `Compiler`.
    """

    def __init__(
        self, rules: Mapping[str, Sequence[AtomicRule]], definitions: Definitions, places: Places
    ) -> None:
        compiler = Compiler(rules, definitions)
        self._gates, self._labels, nodes = compiler.gates, list[int](), []
        for label, own in rules.items():
            proofs = [_compiled(compiler, rule, places.get(rule, repr(label))) for rule in own]
            self._labels.append(compiler.gates.any(proofs))
            nodes += proofs
        self.rules = np.array(nodes, np.intp)
        self.form, self.literals = compiler.form, compiler.literals
        self.bare_words, self.today = compiler.bare_words, compiler.today

    @cached_property
    def circuit(self) -> Circuit:
        return Circuit(self._gates, self._labels, [*self.rules.tolist(), *self.literals.values()])


def _compiled(compiler: Compiler, rule: AtomicRule, place: str) -> int:
    with located(place):
        try:
            return compiler.rule(rule)
        except RecursionError:
            raise MinExpError("its definitions nest too deeply") from None
        except OverflowError:
            raise MinExpError("a number in it is too large") from None
