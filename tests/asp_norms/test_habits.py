"""What is learned by default: "only" rules, exceptions for one person, groups of aspects, slips."""

import random

import pytest

from asp_norms import ANYONE, ME, NormsError, Rule, Share, Verdict, by_group, learn
from asp_norms.history import History
from asp_norms.knowledge import Knowledge
from asp_norms.learner import optimum
from asp_norms.learner.unions import suggested_unions
from benchmarks.norms.habits import User
from tests.asp_norms import oracles

GROUPS = {
    "Family": ["mum", "dad", "sis", "bro"],
    "Close friends": ["ann", "ben", "cat"],
    "Neighbours": ["sis", "n1", "n2", "n3"],
    "Work": ["ann", "sam", "w1", "w2", "w3", "w4"],
}
EVERYONE = [*dict.fromkeys(p for members in GROUPS.values() for p in members), "x1", "x2"]
TAXONOMY = {"healthcare": ["diagnosis", "treatment", "drugs"], "money": ["salary", "debt"]}


def post(aspect, hidden=(), only=None, **attributes):
    if only is not None:
        hidden = [person for person in EVERYONE if person not in only]
    shared = [person for person in EVERYONE if person not in hidden]
    return Share([], {"aspect": aspect, **attributes}, shared, hidden)


def small_world(seed, slips):
    """Eight people, of whom some are in no group, with one "only" habit and one "not" habit."""
    rng = random.Random(seed)
    people = [f"p{i}" for i in range(8)]
    groups = {f"g{i}": rng.sample(people, rng.randint(1, 3)) for i in range(3)}
    rules = [
        Rule(ME, when={"aspect": "x"}, only_to=rng.sample(list(groups), rng.randint(1, 2))),
        Rule(ME, rng.choice(list(groups)), {"aspect": "y"}),
    ]
    history = []
    for aspect in ["x", "y", "z", *rng.choices("xyz", k=2)]:
        attributes = {"aspect": aspect, "day": rng.choice(["weekday", "weekend"])}
        hidden = oracles.blocked(groups, rules, [], attributes, people)
        hidden ^= {person for person in people if rng.random() < slips}
        history.append(Share([], attributes, sorted(set(people) - hidden), sorted(hidden)))
    return groups, history


@pytest.mark.parametrize("price", [0, 1])
def test_the_optimum_equals_a_literal_encoding(price):
    compared = only = 0
    for seed in range(30):
        groups, history = small_world(seed, slips=0.1)
        norms = learn(groups, history, condition_cost=price)
        known = Knowledge(groups, History.of(history))
        unions = [[known.groups[g] for g in union] for union in suggested_unions(known)]
        best = oracles.only_rules_optimum(groups, history, price, unions)
        assert norms.optimal
        if any(rule.person or rule.unless for rule in norms.rules):
            assert (norms.cost, norms.size) <= best, seed
        else:
            assert (norms.cost, norms.size) == best, seed
            compared += 1
            only += any(rule.only_to for rule in norms.rules)
    assert compared >= 20
    assert only >= 10


def test_on_consistent_habits_no_other_union_does_better():
    for seed in range(20):
        groups, history = small_world(seed, slips=0)
        norms = learn(groups, history)
        assert norms.errors == 0
        assert (0, norms.size) <= oracles.only_rules_optimum(groups, history, 0), seed


def test_every_kind_of_rule_means_the_same_in_python_and_in_asp():
    for seed in range(15):
        rng = random.Random(seed)
        groups, history = oracles.random_world(seed)
        people = learn(groups, history[:3], only_rules=False).people

        def some(rng=rng):
            return {
                name: rng.choice(oracles.VALUES[name])
                for name in rng.sample(["place", "aspect"], rng.randint(0, 1))
            }

        audiences = [{"hidden_from": "g0"}, {"only_to": ["g1"]}, {"only_to": ["g0", "g2"]}]
        audiences += [{kind: rng.choice(people[:3])} for kind in ("never_to", "always_to") * 2]
        own = [
            Rule(rng.choice([ME, ANYONE, *groups]), when=some(), unless=some(), **audience)
            for audience in audiences
        ]
        norms = learn(groups, history[:3], own_rules=own)
        for _ in range(6):
            subjects, attributes = oracles.random_post(rng, people, oracles.VALUES)
            expected = oracles.blocked(groups, norms.rules, subjects, attributes, people)
            assert norms.blocked(subjects, attributes) == expected
            assert oracles.conflicts_in_clingo(norms.asp(), subjects, attributes) == expected
            forbidden = norms.advise(subjects, attributes).having(Verdict.FORBIDDEN)
            assert set(forbidden) - set(subjects) == expected - set(subjects)


def test_only_these_groups():
    inner = GROUPS["Family"] + GROUPS["Close friends"]
    norms = learn(GROUPS, [post("health", only=inner), post("sport")])
    [rule] = norms.rules
    assert (
        str(rule) == "Show posts about you only to Close friends and Family when aspect is health."
    )
    assert (norms.errors, norms.size, len(norms.support(rule))) == (0, 2, 10)

    advice = norms.advise([], {"aspect": ["health", "age"]}, ["sis", "n1", "x1", "stranger"])
    assert advice.having(Verdict.FORBIDDEN) == ["n1", "x1", "stranger"]
    risk = norms.risk([], {"aspect": "health"})
    assert risk["sis"] < 0.1 < 0.8 < min(risk["n1"], risk["x1"])
    assert learn(GROUPS, [post("health", only=inner)], only_rules=False).errors > 0


def test_someone_who_keeps_getting_family_posts_may_be_family():
    history = [post("health", only=[*GROUPS["Family"], "x1"]), post("sport")] * 3
    assert [(r.person, r.group, r.join) for r in learn(GROUPS, history).repairs()] == [
        ("x1", "Family", True)
    ]


@pytest.mark.parametrize("person", ["sam", "x1"])
def test_never_is_learned_from_repeated_decisions(person):
    history = [post(aspect, [person]) for aspect in ("sport", "food", "travel")]
    assert not any(rule.person for rule in learn(GROUPS, history[:2]).rules)
    norms = learn(GROUPS, history)
    assert str(norms) == f"Never show posts to {person}."
    assert norms.blocked(["mum"], {"aspect": "new"}) == {person}
    assert norms.risk([], {"aspect": "new"})[person] > 0.9


def test_always_is_learned_and_never_overrides_a_stated_rule():
    history = [post("drink", ["mum", "dad", "bro"], place=place) for place in "abc"]
    history += [post("sport", place=place) for place in "abc"]
    norms = learn(GROUPS, history)
    assert norms.rules == (Rule(ME, "Family", {"aspect": "drink"}), Rule(ANYONE, always_to="sis"))
    reason = norms.advise([], {"aspect": "drink"}).reasons["sis"]
    assert (reason.verdict, reason.risk < 0.1) == (Verdict.ALLOWED, True)

    own = [Rule(ME, "Family", {"aspect": "debt"})]
    careful = learn(GROUPS, history, own_rules=own, previous=norms.learned)
    assert "sis" in careful.blocked([], {"aspect": "debt"})


def test_getting_the_posts_about_oneself_teaches_no_exception():
    others = [person for person in GROUPS["Work"] if person != "sam"]
    history = [Share(["sam"], {"place": "bar"}, ["sam", "mum"], others)] * 4
    assert not any(rule.person for rule in learn(GROUPS, history).rules)


def test_hiding_a_diagnosis_teaches_something_about_a_treatment():
    history = [post("diagnosis", GROUPS["Work"]), post("sport")]
    norms = learn(GROUPS, history, taxonomy=TAXONOMY)
    assert norms.rules == (Rule(ME, "Work", {"aspect": "diagnosis"}),)
    advice = norms.advise([], {"aspect": "treatment"})
    assert advice.having(Verdict.UNWANTED) == GROUPS["Work"]
    assert advice["sam"].rules == (Rule(ME, "Work", {"aspect_group": "healthcare"}),)
    assert not norms.advise([], {"aspect": "salary"})

    wider = learn(GROUPS, [*history, post("treatment", GROUPS["Work"])], taxonomy=TAXONOMY)
    assert wider.rules == advice["sam"].rules
    assert wider.blocked([], {"aspect": "drugs"}) == set(GROUPS["Work"])
    assert oracles.conflicts_in_clingo(wider.asp(), [], {"aspect": "drugs"}) == set(GROUPS["Work"])

    refuted = learn(GROUPS, [*history, post("drugs")], taxonomy=TAXONOMY)
    assert not refuted.advise([], {"aspect": "treatment"})


def test_the_papers_problem_has_no_groups_of_aspects():
    history = [post(aspect, GROUPS["Work"]) for aspect in ("diagnosis", "treatment")]
    norms = learn(GROUPS, history, taxonomy=TAXONOMY, only_rules=False, condition_cost=0)
    assert [list(rule.when) for rule in norms.rules] == [["aspect"], ["aspect"]]


def test_a_guarded_user_is_described_by_what_she_shares():
    history = [post(f"topic {n}", GROUPS["Work"]) for n in range(5)] + [post("cats")] * 2
    norms = learn(GROUPS, history, condition_cost=1)
    assert str(norms) == "Hide posts about you from Work unless aspect is cats."
    assert norms.risk([], {"aspect": "new"})["sam"] > 0.9


@pytest.mark.parametrize("route", ["proved", "shortlist", "draft alone"])
def test_slips_earn_no_rules(route, monkeypatch):
    if route != "proved":
        monkeypatch.setattr(optimum, "MAX_CELLS", 0)
    if route == "draft alone":
        monkeypatch.setattr(optimum, "MAX_COVERAGE", 0)
    for seed in range(3):
        user = User.generate(seed)
        posts = user.posts(30)
        norms = learn(user.groups, user.history(posts, user.hidden(posts, slips=0.01)))
        assert (norms.condition_cost, norms.optimal) == (1, route == "proved")
        assert len(norms.rules) == 5
        for topic, hides in enumerate(user.hides):
            expected = {person for person, hide in zip(user.people, hides, strict=True) if hide}
            assert norms.blocked([], {"aspect": f"topic{topic}"}) == expected


def test_a_misread_post_earns_no_long_rule():
    history = [post("health", GROUPS["Work"], day=day) for day in "abab"]
    history += [post(aspect, day=day) for aspect in ("sport", "food") for day in "abcabc"]
    history += [post("sport", only=["mum"], day="a")]  # No rule can explain this one.
    history += [post(["sport", "food"], GROUPS["Work"], day="a")]
    assert len(learn(GROUPS, history, condition_cost=1).rules) == 2
    assert learn(GROUPS, history).rules == (Rule(ME, "Work", {"aspect": "health"}),)


def test_without_slips_one_decision_is_enough():
    history = [post("sport"), post("salary", ["boss"])]
    norms = learn(GROUPS | {"Boss": ["boss"]}, history)
    assert (norms.condition_cost, norms.rules) == (0, (Rule(ME, "Boss", {"aspect": "salary"}),))


def test_rules_that_are_as_good_as_before_stay():
    history = [post("health", GROUPS["Work"], place="home"), post("sport", place="gym")]
    old = Rule(ME, "Work", {"place": "home"})
    assert learn(GROUPS, history).rules != (old,)
    assert learn(GROUPS, history, previous=[old]).rules == (old,)
    history.append(post("drink", GROUPS["Family"], place="bar"))
    assert learn(GROUPS, history, previous=[old]).rules[0] == old
    history.append(post("food", place="home"))
    assert old not in learn(GROUPS, history, previous=[old]).rules


def test_one_more_consistent_decision_changes_no_rule():
    for seed in range(4):
        user = User.generate(seed, people=60, groups=5)
        posts = user.posts(20)
        history = user.history(posts, user.hidden(posts))
        rules = [set(learn(user.groups, history[:count]).rules) for count in range(16, 21)]
        assert rules[1:] == rules[:-1]


def test_advice_is_by_group_and_ends_in_an_audience():
    own = [Rule(ME, "Neighbours"), Rule(ANYONE, never_to="sam")]
    to = [person for person in EVERYONE if person[0] != "x"]
    assert learn(GROUPS, [], own_rules=own).advise([], {}, to).lines() == [
        "Remove Neighbours (4), a rule forbids it: Hide posts about you from Neighbours.",
        "Remove sam, a rule forbids it: Never show posts to sam.",
        "No evidence: Close friends (3), Work (except sam), mum, dad and bro",
        "Remove Neighbours (4) and sam. Post to Close friends, Work (except sam), mum, dad, bro.",
    ]


def test_parties_name_exactly_the_people_given():
    user = User.generate(0)
    rng = random.Random(0)
    for fraction in (0, 0.05, 0.5, 0.97, 1):
        people = rng.sample(user.people, round(fraction * 150))
        parties = by_group(people, user.groups)
        assert {person for party in parties for person in party.people} == set(people)
        assert all(list(p.people) == user.groups[p.group] for p in parties if p.whole)


def test_showing_an_aspect_twice_makes_a_habit_and_hiding_it_ends_one():
    def accustomed(*history):
        return learn(GROUPS, history).accustomed([], "health")

    shown = Share([], {"aspect": "health"}, ["x1", "sam"])
    hidden = Share([], {"aspect": ["health", "age"]}, hidden_from=["x1"])
    assert accustomed(shown) == set()
    assert accustomed(shown, shown) == {"x1", "sam"}
    assert accustomed(shown, shown, hidden, shown) == {"sam"}
    assert accustomed(shown, Share(["mum"], shown.attributes, ["x1"])) == set()

    # A habit about drink explains hiding this one, so it says nothing about health.
    drink = [post("drink", GROUPS["Work"]), post(["drink", "health"], GROUPS["Work"])]
    assert "sam" in accustomed(shown, shown, *drink)


def test_a_rule_has_one_kind_of_audience():
    for audience in ({}, {"hidden_from": "Work", "never_to": "sam"}):
        with pytest.raises(NormsError, match="one of"):
            Rule(ME, **audience)
