"""Deciding, minimising, widening and asking, for each construct, against brute force."""

import numpy as np
import pandas as pd
import pytest

from minexp import RandStar, RuleSet, minimize, progress, spelled_range, unneeded_fields
from tests.minexp.constructs import CONSTRUCTS, allows, every_subset, senders


@pytest.fixture(params=CONSTRUCTS)
def construct(request):
    return CONSTRUCTS[request.param]


def test_a_complete_application_gets_what_plain_python_gives(construct):
    assert construct.labels.any().all()
    assert not construct.labels.all().any()
    pd.testing.assert_frame_equal(construct.rules.decide(construct.rows), construct.labels)


def test_a_partial_form_proves_only_what_every_completion_wins(construct):
    table = construct.sample(60, 0)
    forms = table.mask(np.random.default_rng(0).random(table.shape) < 0.35)
    for (_, form), proved in zip(
        forms.iterrows(), construct.rules.decide(forms).to_numpy(), strict=True
    ):
        assert construct.labels[senders(construct, form)].to_numpy()[:, proved].all()


@pytest.mark.parametrize("options", [{}, {"reductions": False}, {"solver": RandStar(5)}])
def test_no_subset_of_fields_is_cheaper(construct, options):
    rules, random = construct.rules, np.random.default_rng(1)
    table = construct.sample(8 if options else 60, 1)
    table = table.mask(random.random(table.shape) < 0.05)
    costs = pd.Series(random.integers(1, 6, table.shape[1]), table.columns)
    claim = pd.DataFrame(random.random((len(table), len(rules.labels))) < 0.6, columns=rules.labels)
    result = minimize(rules, table, costs.to_dict(), claim=claim, **options)
    assert result.labels.equals(rules.decide(table) & claim)
    assert rules.verify(result.forms, result.labels).all()
    assert not unneeded_fields(rules, result.forms, result.labels).any(axis=None)

    subsets, origin = every_subset(table)
    proves = rules.verify(subsets, result.labels.loc[origin].reset_index(drop=True))
    least = (subsets.notna() @ costs).where(proves).groupby(origin).min()
    assert (result.bound <= least).all()
    assert result.cost[result.optimal].tolist() == least[result.optimal].tolist()
    assert result.optimal.all() or "solver" in options


def test_ranges_hold_the_value_and_force_the_claims(construct):
    rules, table = construct.rules, construct.sample(25, 2)
    result = minimize(rules, table, ranges=True)
    assert result.forms.notna().equals(minimize(rules, table).forms.notna())
    as_text = result.forms.map(spelled_range, na_action="ignore")
    assert rules.verify(as_text, result.labels).all()
    for row, form in result.forms.iterrows():
        possible = senders(construct, form)
        assert all(allows(cell, table.loc[row, name]) for name, cell in form.dropna().items())
        assert construct.labels.loc[possible, result.labels.loc[row]].all(axis=None)


def test_asking_ends_with_the_full_applications_labels(construct):
    rules, table = construct.rules, construct.sample(6, 3)
    for row, labels in rules.decide(table).iterrows():
        answers = {}
        while (state := progress(rules, answers)).open:
            possible = construct.labels[senders(construct, pd.Series(answers, dtype=object))]
            assert possible[state.won].all(axis=None)
            assert not possible[state.lost].any(axis=None)
            assert state.next not in answers
            answers[state.next] = table.loc[row, state.next]
            assert not pd.isna(answers[state.next])
        assert state.won == list(labels.index[labels])
        assert state.next is None


def test_rules_are_saved_whole(construct, tmp_path):
    construct.rules.save(tmp_path / "rules.yaml")
    assert RuleSet.load(tmp_path / "rules.yaml") == construct.rules
