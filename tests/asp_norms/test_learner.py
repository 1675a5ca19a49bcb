"""The paper's problem: rules that forbid a group, with free conditions unless a test says so."""

import random
import subprocess
import sys
from functools import partial

import pytest

import asp_norms
from asp_norms import ME, Rule, Share
from asp_norms.learner import bodies, optimum, settle
from tests.asp_norms import oracles

learn = partial(asp_norms.learn, only_rules=False, condition_cost=0)

GROUPS = {"friends": ["alice", "bob"], "work": ["david"]}
OPTIONS = [{}, {"max_conditions": 1}, {"max_conditions": 2}, {"leak_cost": 3}, {"block_cost": 2}]
OPTIONS += [{"condition_cost": 1}, {"leak_cost": 4, "block_cost": 3, "condition_cost": 2}]


def costs(options):
    return {name: value for name, value in options.items() if name.endswith("cost")}


def test_example_2_of_the_paper():
    groups = {"s1": ["alice", "bob", "charlie"], "s2": ["charlie", "david"]}
    club = {"location": "night_club", "time": "night_time", "day": "weekday"}
    office = {"location": "office", "time": "day_time", "day": "weekday"}
    history = [
        Share(["alice"], club, ["alice", "bob"], ["charlie", "david"]),
        Share(["alice"], office, ["alice", "bob", "charlie", "david"]),
    ]
    norms = learn(groups, history)
    assert (norms.errors, norms.size, norms.optimal, norms.bound) == (0, 1, True, (0, 1))
    [rule] = norms.rules
    assert str(rule) == "Hide posts about s1 from s2 when location is night_club."
    assert rule.asp == 'conflict_si(O, "s2", "s1") :- attribute(O, "location", "night_club").'
    assert [(d.post, d.person) for d in norms.support(rule)] == [(0, "charlie"), (0, "david")]
    assert norms.blocked(["alice"], club) == {"charlie", "david"}


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_the_optimum_and_its_tie_break_equal_brute_force(options):
    for seed in range(20):
        groups, history = oracles.random_world(f"{options}{seed}", people=6, groups=2, posts=4)
        norms = learn(groups, history, **options)
        cost, size, reach = oracles.brute_force(groups, history, **options)
        assert (norms.cost, norms.size, norms.optimal) == (cost, size, True), seed
        found = sum(oracles.reach(groups, history, rule) for rule in norms.rules)
        assert found == pytest.approx(reach, abs=0.01), seed


@pytest.mark.parametrize("options", OPTIONS, ids=str)
def test_the_optimum_equals_aspal_by_every_route(options):
    """The usual way, with every cell settled by clingo, and with ties broken by swapping."""
    routes = [(settle, "_FEW_CELLS", 60), (settle, "_FEW_CELLS", 0), (optimum, "_TIE_CONFLICTS", 0)]
    for seed in range(12):
        groups, history = oracles.random_world(f"{options}{seed}", people=10, groups=4, posts=9)
        best = oracles.aspal(groups, history, **options)
        for route in routes:
            with pytest.MonkeyPatch.context() as patch:
                patch.setattr(*route)
                norms = learn(groups, history, **options)
            assert norms.optimal
            assert (norms.cost, norms.size) == best, seed
            assert oracles.objective(groups, history, norms.rules, **costs(options)) == best
            assert len(norms.unexplained) == oracles.objective(groups, history, norms.rules)[0]


def test_blocked_and_advice_agree_with_the_share_program():
    for seed in range(25):
        groups, history = oracles.random_world(seed)
        norms, rng = learn(groups, history), random.Random(seed)
        for _ in range(5):
            subjects, attributes = oracles.random_post(rng, norms.people, oracles.VALUES)
            expected = oracles.conflicts_in_clingo(norms.asp(), subjects, attributes)
            assert norms.blocked(subjects, attributes) == expected
            assert expected == oracles.blocked(groups, norms.rules, subjects, attributes)
            advice = norms.advise(subjects, attributes)
            forbidden = {p for p, why in advice.items() if why.verdict == "a rule forbids it"}
            assert forbidden == expected - set(subjects)


def test_the_users_own_posts_are_protected():
    norms = learn(GROUPS, [Share([], {"aspect": ["health", "age"]}, ["bob"], ["david"])])
    assert [rule.about for rule in norms.rules] == [ME]
    assert norms.blocked([], {"aspect": ["health", "age", "money"]}) == {"david"}
    assert norms.blocked([ME, "bob"], {"aspect": ["health", "age"]}) == {"david"}
    assert norms.blocked(["bob"], {"aspect": ["health", "age"]}) == set()


def test_a_rule_can_need_two_values_of_one_attribute():
    history = [
        Share([], {"aspect": ["health", "money"]}, hidden_from=["david"]),
        Share([], {"aspect": "health"}, ["david"]),
        Share([], {"aspect": "money", "place": None}, ["david"]),
    ]
    assert learn(GROUPS, history).rules == (Rule(ME, "work", {"aspect": ["money", "health"]}),)
    assert learn(GROUPS, history, max_conditions=1).errors == 1


def test_costs_decide_between_a_leak_and_a_needless_block():
    shared = Share(["alice"], {"place": "bar"}, ["david"])
    history = [shared, shared, Share(["alice"], {"place": "bar"}, hidden_from=["david"])]
    assert learn(GROUPS, history).rules == ()
    careful = learn(GROUPS, history, leak_cost=3)
    assert (len(careful.rules), careful.errors, careful.cost) == (1, 2, 2)


def test_an_exception_is_no_example():
    hidden = Share(["alice"], {"place": "bar"}, hidden_from=["david"])
    excused = Share(["alice"], {"place": "bar"}, ["david"], exceptions=["david"])
    norms = learn(GROUPS, [hidden, excused, excused])
    assert (norms.errors, norms.size) == (0, 1)


def test_own_rules_are_background_knowledge():
    own = Rule("friends", "work")
    history = [
        Share(["alice"], {"place": "bar"}, hidden_from=["david"]),
        Share(["alice"], {"place": "gym"}, ["david"]),
    ]
    norms = learn(GROUPS, history, own_rules=[own])
    assert (norms.rules, norms.learned, norms.errors) == ((own,), (), 1)
    assert norms.risk(["bob"], {})["david"] == 1
    with pytest.raises(ValueError, match="no such group"):
        learn(GROUPS, [], own_rules=[Rule("fiends", "work")])


@pytest.mark.parametrize("name", ["Alice", "mary-jane", "zoë", 'a"). b("', "a\\", "a\nb", "", "me"])
def test_names_are_any_text(name):
    groups = {name: [name], "other": ["x" + name]}
    norms = learn(groups, [Share([name], {name: name}, [name], ["x" + name])])
    assert norms.blocked([name], {name: name}) == {"x" + name}
    assert oracles.conflicts_in_clingo(norms.asp(), [name], {name: name}) == {"x" + name}


@pytest.mark.parametrize(
    ("groups", "history", "errors"),
    [
        ({}, [], 0),
        (GROUPS, [], 0),
        ({"empty": []}, [Share()], 0),
        ({}, [Share([], {"a": 1}, ["x"], ["y"])], 1),
        (GROUPS, [Share([], {}, ["bob"], ["david"])], 1),
        (GROUPS, [Share(["stranger"], {"a": 1}, ["bob"], ["david"])], 1),
    ],
)
def test_where_no_rule_can_help(groups, history, errors):
    norms = learn(groups, history)
    assert (norms.rules, norms.errors, norms.optimal) == ((), errors, True)
    assert all(0 <= risk <= 1 for risk in norms.risk([], {"a": 1}).values())
    assert norms.repairs() == []


@pytest.mark.parametrize("limit", ["time", "bodies", "values", "coverage", "conflicts"])
def test_past_a_limit_the_rules_are_unproved_and_bounded(limit, monkeypatch):
    worlds = [oracles.random_world(seed, people=12, groups=4, posts=25) for seed in range(6)]
    optima = [learn(*world) for world in worlds]
    if limit in ("bodies", "values"):
        monkeypatch.setattr(bodies, "MAX_BODIES", 10 if limit == "bodies" else 5)
    if limit == "coverage":
        monkeypatch.setattr(optimum, "MAX_COVERAGE", 1000)
        monkeypatch.setattr(optimum, "_MAX_UNSETTLED", 0)
    if limit == "conflicts":  # Stops clingo midway, as a clock would, but repeatably.
        solve = optimum.solve
        monkeypatch.setattr(optimum, "solve", lambda *a: solve(*a[:3], ["--solve-limit=1"]))
    results = [learn(*world, time_limit=0 if limit == "time" else None) for world in worlds]
    assert not all(norms.optimal for norms in results)
    for world, norms, best in zip(worlds, results, optima, strict=True):
        assert norms.bound <= (best.cost, best.size) <= (norms.cost, norms.size)
        assert norms.optimal == (norms.bound == (norms.cost, norms.size))
        assert norms.cost < oracles.objective(*world, [])[0]


@pytest.mark.parametrize("time_limit", [0, None])
def test_a_large_problem_with_priced_conditions_is_only_bounded(time_limit, monkeypatch):
    world = oracles.random_world(5, people=12, groups=4, posts=25)
    best = learn(*world, condition_cost=1)
    monkeypatch.setattr(optimum, "_MAX_UNSETTLED", 0)
    norms = learn(*world, condition_cost=1, time_limit=time_limit)
    assert best.optimal
    assert not norms.optimal
    assert norms.bound <= (best.cost, best.size) <= (norms.cost, norms.size)
    assert norms.cost < oracles.objective(*world, [])[0]


def test_the_order_of_the_groups_does_not_matter():
    groups, history = oracles.random_world(3, posts=20)
    assert learn(groups, history).rules == learn(dict(reversed(groups.items())), history).rules


@pytest.mark.parametrize(
    "options",
    [{"max_conditions": 0}, {"max_conditions": 1.5}, {"time_limit": -1}, {"leak_cost": 0.5}],
    ids=str,
)
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        learn(GROUPS, [], **options)


def test_bad_decisions_are_refused():
    with pytest.raises(ValueError, match="both shared with and hidden from 'bob'"):
        Share([], {}, ["bob"], ["bob"])
    with pytest.raises(ValueError, match="names must be text"):
        Share([7])
    assert Share("alice").subjects == ("alice",)


def test_the_library_stands_alone():
    code = "from asp_norms import *; import sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "undershare", "hydra", "pandas"} & set(loaded)
