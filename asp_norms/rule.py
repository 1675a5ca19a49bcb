"""A conflict between two social identities, as a sentence and as ASP."""

from dataclasses import dataclass, field

from asp_norms.share import ME, Attributes, Condition, attributes_of, conditions_of

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\0": "\\\\0"})


@dataclass(frozen=True)
class Rule:
    """Posts about a member of `about`, that have all of `when`, must not reach `hidden_from`.

    Both are names of groups; `about=ME` is the user's own posts.
    """

    about: str
    hidden_from: str
    when: Attributes = field(default_factory=dict, compare=False)
    conditions: frozenset[Condition] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", conditions_of(self.when))
        object.__setattr__(self, "when", attributes_of(self.conditions))

    def __str__(self) -> str:
        about = "you" if self.about == ME else self.about
        when = " and ".join(map(str, sorted(self.conditions)))
        return f"Hide posts about {about} from {self.hidden_from}{when and ' when '}{when}."

    @property
    def asp(self) -> str:
        """The recipient's group comes first, as the Share program has it."""
        tests = [f"attribute(O, {term(a)}, {term(v)})" for a, v in sorted(self.conditions)]
        body = ", ".join(tests) or "object(O)"
        return f"conflict_si(O, {term(self.hidden_from)}, {term(self.about)}) :- {body}."


def term(name: str) -> str:
    """Quoted, because to clingo `Alice` is a variable and `mary-jane` a subtraction."""
    return "me" if name == ME else f'"{name.translate(_ESCAPES)}"'
