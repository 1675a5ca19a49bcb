import numpy as np
import pandas as pd
import pytest

from token_mtl import CIRCLES, Guidelines, Taxonomy, suggest_audience

ASPECTS = Taxonomy.load().labels
INNER = ("family", "close_friends")


@pytest.mark.parametrize(
    ("aspects", "culture", "circles"),
    [
        (["health_condition"], "asia", INNER),
        (["negative_emotion"], "asia", ("close_friends",)),
        (["negative_emotion"], "us", CIRCLES[:3]),
        (["negative_emotion"], None, ("close_friends",)),
        (["gender", "age"], "US", CIRCLES[:3]),
        ([], None, CIRCLES),
        (["neutral"], "asia", CIRCLES),
        (None, "us", ()),
    ],
)
def test_the_published_guidelines(aspects, culture, circles):
    assert suggest_audience(aspects, culture).circles == circles


def test_aspects_without_figures_are_marked_and_kept_close():
    audience = suggest_audience(ASPECTS, "us")
    assert len(audience.not_surveyed) == 17
    for aspect in audience.not_surveyed:
        assert suggest_audience([aspect]).circles == INNER
        assert suggest_audience([aspect], agreement=0.01).circles == INNER
        assert aspect not in Guidelines.published().to_frame().index


@pytest.mark.parametrize("seed", range(20))
def test_a_post_goes_where_each_of_its_aspects_may_in_both_cultures(seed):
    rng = np.random.default_rng(seed)
    aspects = rng.choice(list(Guidelines.published().shares), rng.integers(1, 4)).tolist()
    agreement = rng.uniform(0.05, 0.9)
    each = [suggest_audience([a], c, agreement).circles for a in aspects for c in ("us", "asia")]
    together = suggest_audience(aspects, None, agreement)
    assert set(together.circles) == set(CIRCLES).intersection(*each)
    assert set(together.objections) == set(CIRCLES) - set(together.circles)


def test_guidelines_from_answers_count_only_the_answers_given():
    rows = [
        ["salary", True, True, False, False],
        ["salary", False, True, None, False],
        ["pets", 1, 1, 1, 1],
    ]
    own = Guidelines.from_answers(pd.DataFrame(rows, columns=["aspect", *CIRCLES]))
    assert own.shares == {"salary": (0.5, 1, 0, 0), "pets": (1, 1, 1, 1)}
    assert own.suggest(["salary"]).circles == INNER
    assert own.suggest([]).circles == CIRCLES


@pytest.mark.parametrize("answer", ["maybe", 5, -1, None])
def test_an_answer_that_is_no_vote_is_refused(answer):
    with pytest.raises(ValueError, match="share from 0 to 1"):
        Guidelines.from_answers(
            pd.DataFrame([["a", 1, 1, 1, answer]], columns=["aspect", *CIRCLES])
        )


def test_an_override_changes_its_own_row_only():
    published = Guidelines.published()
    mine = published.override({"religion": [0, 0, 0, 0], "age": [1, 1, 1, 1]})
    assert mine.suggest(["religion"]).circles == ()
    assert mine.suggest(["age"]).circles == CIRCLES
    assert mine.suggest(["salary"]) == published.suggest(["salary"])
    assert published.suggest(["age"]).circles == INNER


def test_the_cultures_differ_most_on_table_4_and_least_on_table_5():
    difference = Guidelines.published("us").compare(Guidelines.published("asia"))
    assert {"age", "gender", "activity_at_home", "neutral"} < set(difference.index[:7])
    assert difference.loc["age", "outsiders"] == pytest.approx(0.24)


def test_the_gap_is_who_sees_a_post_and_should_not():
    asia = Guidelines.published("asia")
    assert asia.gap(["contact"], CIRCLES) == ("casual_friends", "outsiders")
    assert asia.gap(["contact"], ["family"]) == ()
    assert asia.gap(None, ["family"]) == ("family",)
    assert asia.privacy("salary") > asia.privacy("treatment") > asia.privacy("gender")


def test_mistakes_are_named():
    with pytest.raises(ValueError, match="us or asia"):
        suggest_audience([], "europe")
    with pytest.raises(ValueError, match="agreement"):
        suggest_audience([], agreement=50)
    with pytest.raises(TypeError, match="list of names"):
        suggest_audience("age")
    with pytest.raises(ValueError, match="'public' is not one of"):
        Guidelines.published().gap([], ["public"])
