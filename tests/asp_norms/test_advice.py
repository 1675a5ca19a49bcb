from datetime import date, datetime
from itertools import product

import numpy as np
import pytest
from scipy.sparse import csr_array

from asp_norms import ME, Repair, Rule, Share, Verdict, describe, learn
from asp_norms.belief.gibbs import sample

FAMILY, WORK = ["mum", "dad", "sam"], ["boss", "kim", "lee"]
GROUPS = {"family": FAMILY, "work": WORK}


def post(aspect, hidden=(), others=(), **attributes):
    shared = [person for person in (*FAMILY, *WORK, *others) if person not in hidden]
    return Share([], {"aspect": aspect, **attributes}, shared, hidden)


def test_the_verdicts_are_kept_apart(monkeypatch):
    history = [post("health", WORK, place="home"), post("sport", place="gym")]
    norms = learn(GROUPS | {"club": ["pat"]}, history)
    monkeypatch.delattr("clingo.Control")
    advice = norms.advise([], {"aspect": "health", "place": "home"}, ["boss", "mum", "pat", "zed"])
    assert list(advice) == ["boss"]
    assert advice["boss"].rules == (Rule(ME, "work", {"aspect": "health"}),)
    assert advice.having(Verdict.SHARED_BEFORE) == ["mum"]
    assert advice.having(Verdict.NO_EVIDENCE) == ["pat", "zed"]
    assert advice.reasons["zed"].risk is None
    assert "Remove boss, a rule forbids it: Hide posts about you from work" in str(advice)

    # The place explains the history as well as the aspect does.
    rival = norms.advise([], {"aspect": "news", "place": "home"}, ["boss", "mum"])
    assert {person: why.verdict for person, why in rival.items()} == {"boss": Verdict.UNWANTED}
    assert rival["boss"].rules == (Rule(ME, "work", {"place": "home"}),)
    assert not norms.advise([], {"aspect": "news", "place": "home"}, ["boss"], threshold=0.9)


def test_without_a_hidden_decision_nobody_is_warned_of():
    groups = {name: ["a", "b"] for name in "pqr"}
    for history in ([], [Share([], {"x": 1}, ["a", "b"])] * 50):
        advice = learn(groups, history).advise(["a"], {"x": 2}, ["b"])
        assert advice.having(Verdict.NO_EVIDENCE) == ["b"]


def test_a_post_is_never_to_be_hidden_from_its_subject():
    norms = learn(GROUPS, [Share(["kim"], {"place": "bar"}, FAMILY, WORK)])
    assert norms.blocked(["kim"], {"place": "bar"}) == set(WORK)
    assert set(norms.advise(["kim"], {"place": "bar"})) == {"boss", "lee"}


def test_the_latest_decision_speaks_where_no_rule_can():
    shared, hidden = Share([], {"a": 1}, ["loner"]), Share([], {"a": 1}, hidden_from=["loner"])
    assert "loner" in learn(GROUPS, [shared, hidden]).advise([], {"a": 1})
    assert "loner" not in learn(GROUPS, [hidden, shared]).advise([], {"a": 1})


def test_a_timestamp_changes_nothing_for_a_history_without_any():
    norms, health = learn(GROUPS, [post("health", WORK)]), {"aspect": "health"}
    timed = describe(health, when=datetime(2024, 5, 6, 9))
    assert norms.advise([], timed).reasons == norms.advise([], health).reasons


def test_risk_survives_a_slip():
    history = [post("health", WORK)] * 4 + [post("health", ["boss", "lee"])]
    norms = learn(GROUPS, history + [post("sport")] * 4 + [post("sport", ["dad"])])
    health, sport = (norms.risk([], {"aspect": aspect}) for aspect in ("health", "sport"))
    assert min(health[person] for person in WORK) > 0.85
    assert max(*sport.values(), *(health[person] for person in FAMILY)) < 0.1


def test_a_missing_member_is_suggested_and_protected():
    hidden = [*WORK, "dana"]
    history = [post(aspect, hidden) for aspect in ("health", "money", "health", "money")]
    history += [post("sport", others=["dana"])] * 4
    norms = learn(GROUPS, history, only_rules=False)
    assert norms.repairs() == [Repair("dana", "work", True, 4)]
    assert str(norms.repairs()[0]).startswith("dana behaves like a member of work")
    assert norms.risk([], {"aspect": "health"})["dana"] > 0.8
    assert "dana" in norms.advise([], {"aspect": "health", "place": "new"})
    assert learn(GROUPS | {"work": hidden}, history).errors == norms.errors - 4


def test_a_subject_can_be_missing_too():
    history = [Share([who], {"place": "bar"}, FAMILY, WORK) for who in ("mum", "dad", "aunt")]
    history += [Share(["mum"], {"place": "gym"}, FAMILY + WORK)] * 20
    norms = learn(GROUPS, history)
    assert norms.repairs() == [Repair("aunt", "family", True, 3)]
    assert norms.risk(["aunt"], {"place": "bar"})["boss"] > 0.8


def test_a_wrong_member_is_suggested_for_leaving():
    norms = learn(GROUPS, [post("health", ["boss", "lee"])] * 6 + [post("sport")] * 6)
    assert norms.repairs() == [Repair("kim", "work", False, 6)]


def test_the_question_separates_rival_rules():
    history = [post("health", WORK, place="home"), post("sport", place="gym")]
    question = learn(GROUPS, history).question(subjects=[])
    assert question.subjects == ()
    assert tuple(question.attributes.values()) in [("health", "gym"), ("sport", "home")]
    with pytest.raises(ValueError, match="nothing to ask about"):
        learn(GROUPS, []).question()
    assert "when day is weekend?" in str(learn(GROUPS, []).question({"day": ["weekend"]}))


@pytest.mark.parametrize("seed", range(4))
def test_the_sampler_matches_enumeration(seed, monkeypatch):
    monkeypatch.setattr("asp_norms.belief.gibbs._SWEEPS", 150)
    rng = np.random.default_rng(seed)
    covers, prior = rng.random((8, 6)) < 0.35, rng.uniform(0.01, 0.08, 8)
    evidence = rng.normal(2, 4, 6)
    sets = np.array(list(product([False, True], repeat=8)))
    weights = np.exp(sets @ np.log(prior) + (sets @ covers) @ evidence)
    drawn = sample(csr_array(covers, dtype=np.float32), prior, np.arange(0), lambda _: evidence)
    assert drawn.mean(axis=0) == pytest.approx(weights @ sets / weights.sum(), abs=0.05)


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        (datetime(2024, 5, 6, 9), {"day": "weekday", "time": "work_time"}),
        (datetime(2024, 5, 4, 9), {"day": "weekend", "time": "day_time"}),
        (datetime(2024, 5, 6, 18), {"day": "weekday", "time": "evening"}),
        (datetime(2024, 5, 5, 2), {"day": "weekend", "time": "night_time"}),
        (date(2024, 5, 5), {"day": "weekend"}),
    ],
)
def test_time_and_day_come_from_the_timestamp(when, expected):
    assert describe(when=when) == expected


def test_content_analysis_is_the_callers():
    def analyse(text):
        return {"aspect": text.split(), "place": "guessed"} if text else None

    found = describe({"place": "home"}, text="health age", analyse=analyse)
    assert found == {"aspect": ["age", "health"], "place": "home"}
    with pytest.raises(ValueError, match="could not be checked"):
        describe(text="", analyse=analyse)
