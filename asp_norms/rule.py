"""A sharing rule, as a sentence and as ASP."""

from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass, field

from asp_norms.errors import NormsError
from asp_norms.share import ANYONE, ME, Attributes, Condition, attributes_of, conditions_of, names

_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n", "\0": "\\\\0"})
_CONSTANTS = {ME: "me", ANYONE: "anyone"}


@dataclass(frozen=True)
class Rule:
    """Who may see the posts that are about a member of `about` and have all of `when`.

    Give exactly one of `hidden_from`, `only_to`, `never_to` and `always_to`.

    Args:
        about: A group, `ME` for the user's own posts, or `ANYONE` for all posts.
        hidden_from: A group whose members must not see these posts. This is the paper's rule.
        when: The value, or values, that each attribute must have.
        only_to: The groups whose members may see these posts. A person in none of them must not.
        never_to: One person who must not see these posts.
        always_to: One person who may see them, whatever the rules about groups say.
        unless: Values of which a post must have none, or the rule does not apply.
    """

    about: str
    hidden_from: str | None = None
    when: Attributes = field(default_factory=dict, compare=False)
    _: KW_ONLY
    only_to: Collection[str] = ()
    never_to: str | None = None
    always_to: str | None = None
    unless: Attributes = field(default_factory=dict, compare=False)
    conditions: frozenset[Condition] = field(init=False, repr=False)
    exemptions: frozenset[Condition] = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", conditions_of(self.when))
        object.__setattr__(self, "when", attributes_of(self.conditions))
        object.__setattr__(self, "exemptions", conditions_of(self.unless))
        object.__setattr__(self, "unless", attributes_of(self.exemptions))
        object.__setattr__(self, "only_to", tuple(sorted(names(self.only_to, "only_to"))))
        audiences = (self.hidden_from, self.only_to or None, self.never_to, self.always_to)
        if audiences.count(None) != len(audiences) - 1:
            raise NormsError("a rule takes one of hidden_from, only_to, never_to and always_to")

    def __str__(self) -> str:
        subject = "you" if self.about == ME else self.about
        posts = "posts" if self.about == ANYONE else f"posts about {subject}"
        if self.hidden_from is not None:
            sentence = f"Hide {posts} from {self.hidden_from}"
        elif self.only_to:
            sentence = f"Show {posts} only to {in_words(list(self.only_to))}"
        else:
            how_often = "Never" if self.always_to is None else "Always"
            sentence = f"{how_often} show {posts} to {self.person}"
        if self.conditions:
            sentence += f" when {' and '.join(map(str, sorted(self.conditions)))}"
        if self.exemptions:
            sentence += f" unless {' or '.join(map(str, sorted(self.exemptions)))}"
        return f"{sentence}."

    def holds(self, conditions: frozenset[Condition]) -> bool:
        """Whether a post with these conditions has all of `when` and none of `unless`."""
        return self.conditions <= conditions and self.exemptions.isdisjoint(conditions)

    @property
    def person(self) -> str | None:
        """The person for whom this rule is an exception, or None for a rule about groups."""
        return self.always_to if self.never_to is None else self.never_to

    @property
    def groups(self) -> list[str]:
        """Every group that the rule names."""
        named = [self.about, self.hidden_from, *self.only_to]
        return [group for group in named if group is not None and group not in _CONSTANTS]

    @property
    def size(self) -> int:
        """The number of conditions. A person counts as one, as does each further "only" group."""
        further_groups = max(len(self.only_to) - 1, 0)
        tests = len(self.conditions) + len(self.exemptions)
        return tests + further_groups + (self.person is not None)

    @property
    def asp(self) -> str:
        """The rule in clingo's syntax. The recipient comes first, as in the Share program."""
        body = list(map(_test, sorted(self.conditions))) or ["object(O)"]
        body += [f"not {_test(exemption)}" for exemption in sorted(self.exemptions)]
        if self.hidden_from is not None:
            predicate, recipient = "conflict_si", term(self.hidden_from)
        elif self.person is not None:
            predicate = "never" if self.always_to is None else "always"
            recipient = term(self.person)
        else:
            predicate, recipient = "outside", "P"
            body += ["person(P)", *(f"not in_si(P, {term(group)})" for group in self.only_to)]
        return f"{predicate}(O, {recipient}, {term(self.about)}) :- {', '.join(body)}."


def term(name: str) -> str:
    """Quoted, because to clingo `Alice` is a variable and `mary-jane` a subtraction."""
    return _CONSTANTS.get(name) or f'"{name.translate(_ESCAPES)}"'


def _test(condition: Condition) -> str:
    return f"attribute(O, {term(condition.attribute)}, {term(condition.value)})"


def in_words(items: Sequence[str]) -> str:
    """A list as in "a, b and c"."""
    return f"{', '.join(items[:-1])} and {items[-1]}" if items[1:] else "".join(items)
