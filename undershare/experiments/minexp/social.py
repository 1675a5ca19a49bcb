"""Made-up rules of the size of the paper's SOCIAL set, whose own rules are not public.

The paper gives 440 fields, 225 atomic rules and 56 labels. The length of a rule, and that rules
share their fields evenly, are assumptions.
"""

import numpy as np
import pandas as pd

from minexp import AtomicRule, Predicate, RuleSet
from undershare.errors import UsageError

_FIELDS, _RULES, _LABELS = 440, 225, 56


def social_rules(scale: int = 1, mean_length: float = 4, seed: int = 0) -> RuleSet:
    """Each rule asks for 2 + Poisson fields to be true. Every field and every label is used."""
    if scale < 1 or not 2 <= mean_length <= 50:
        raise UsageError("the scale is 1 or more, and the mean length of a rule from 2 to 50")
    random = np.random.default_rng(seed)
    n_fields, n_rules, n_labels = _FIELDS * scale, _RULES * scale, _LABELS * scale
    lengths = random.poisson(mean_length - 2, n_rules) + 2
    places = np.full(lengths.sum(), -1)
    places[random.choice(len(places), n_fields, replace=False)] = np.arange(n_fields)
    sizes = 1 + random.multinomial(n_rules - n_labels, np.full(n_labels, 1 / n_labels))
    rules: dict[str, list[AtomicRule]] = {}
    owners = np.repeat(np.arange(n_labels), sizes)
    for owner, own in zip(owners, np.split(places, lengths.cumsum()[:-1]), strict=True):
        fields = set(own[own >= 0].tolist())
        while len(fields) < len(own):
            fields.add(int(random.integers(n_fields)))
        predicates = [Predicate(f"field_{field}", "=", True) for field in sorted(fields)]
        rules.setdefault(f"benefit_{owner}", []).append(AtomicRule.of(predicates))
    return RuleSet(rules)


def social_applications(rules: RuleSet, rows: int, p: float, seed: int = 0) -> pd.DataFrame:
    """Each field is true with probability p. At 0.73 about 0.3 of the rules hold, at 0.88 0.6."""
    if rows < 1 or not 0 <= p <= 1:
        raise UsageError("there must be at least one row, and p is a probability")
    cells = np.random.default_rng([seed, 1]).random((rows, len(rules.fields))) < p
    return pd.DataFrame(cells, columns=list(rules.fields))
