"""Places, severity, redaction and thresholds, with the ready-made detector."""

import numpy as np
import pytest

from token_mtl import CIRCLES, Finding, Guidelines, Taxonomy, TokenError, severity_of
from token_mtl.findings.result import worst_first
from token_mtl.identifiers.identifier import IDENTIFIER_ASPECTS

TWICE = (
    "I was diagnosed with diabetes. Comets are mostly made of ice. My asthma is playing up again."
)


def shown(text, result, aspect):
    (finding,) = (finding for finding in result.findings if finding.name == aspect)
    return [text[start:end] for start, end in finding.spans]


def test_every_place_that_shows_an_aspect_is_given(ready_made):
    (result,) = ready_made.explain([TWICE])
    assert shown(TWICE, result, "health_condition") == [
        "I was diagnosed with diabetes.",
        "My asthma is playing up again.",
    ]


def test_a_repeated_sentence_has_all_its_places(ready_made):
    text = "  I have diabetes.\nI have  diabetes. Comets are mostly made of ice. I have diabetes."
    (result,) = ready_made.explain([text])
    assert len(shown(text, result, "health_condition")) == 3
    (redacted,) = ready_made.redact([text])
    assert redacted == "  [removed]\n[removed] Comets are mostly made of ice. [removed]"


@pytest.mark.parametrize(
    "styled",
    ["𝗜 𝘁𝘂𝗿𝗻 𝟰𝟭 𝘁𝗼𝗱𝗮𝘆.", "Ｉ ｔｕｒｎ ４１ ｔｏｄａｙ．", "I tu\u200brn 4\u200b1 to\u00adday."],
)
def test_styled_letters_give_the_plain_findings_at_their_own_places(ready_made, styled):
    lead = "The ﬁrst bri\u200bdge opened in 1932. "
    plain = "The first bridge opened in 1932. I turn 41 today."
    probabilities = ready_made.predict_proba([lead + styled, plain])
    np.testing.assert_allclose(*probabilities.to_numpy(), atol=0.01)
    (result,) = ready_made.explain([lead + styled])
    assert shown(lead + styled, result, "age") == [styled]


def test_redaction_removes_what_is_asked_for(ready_made):
    text = "My asthma is playing up again. Comets are mostly made of ice. I am 41 years old."
    rest = "Comets are mostly made of ice."
    assert ready_made.redact([text, rest, "", "მე მაქვს დიაბეტი"]) == [
        f"[removed] {rest} [removed]",
        rest,
        None,
        None,
    ]
    assert ready_made.redact([text], ["age"], replacement="…") == [text[:62] + "…"]
    assert ready_made.redact([text], severity="serious") == ["[removed]" + text[30:]]
    with pytest.raises(TokenError, match="did you mean 'age'"):
        ready_made.redact([text], ["agee"])


def test_nothing_is_found_in_what_redaction_leaves(ready_made, posts):
    texts = [". ".join(post["text"] for post in posts[i : i + 3]) for i in range(0, 90, 3)]
    left = [text for text in ready_made.redact(texts, replacement=" ") if text and text.strip()]
    assert left
    for result in ready_made.explain(left):
        assert {x.name for x in result.confident} <= set(IDENTIFIER_ASPECTS)  # as in "Call me on"


def test_the_gravest_confident_finding_comes_first():
    chances = {"self_harm": 0.3, "positive_emotion": 0.99, "treatment": 0.6, "contact": 0.7}
    findings = worst_first(Finding(name, chance, "") for name, chance in chances.items())
    assert [x.name for x in findings] == ["contact", "treatment", "positive_emotion", "self_harm"]


def test_grave_aspects_are_for_no_circle_until_the_user_says_otherwise():
    guidelines = Guidelines.published()
    grave = [x for x in Taxonomy.extended().labels if severity_of(x) == "grave"]
    assert len(grave) == 9
    assert all(guidelines.suggest([aspect]).circles == () for aspect in grave)
    assert guidelines.suggest(["finances"]).circles == CIRCLES[:2]
    mine = guidelines.override({"reproductive_health": [0, 1, 0, 0]})
    assert mine.suggest(["reproductive_health"]).circles == ("close_friends",)


def test_thresholds_change_a_copy(ready_made):
    before = ready_made.thresholds.copy()
    strict = ready_made.with_thresholds(0.8).with_thresholds({"health_condition": 1})
    assert strict.thresholds.drop("health_condition").eq(0.8).all()
    assert "health_condition" not in strict.explain([TWICE])[0].aspects
    assert "health_condition" not in strict.predict([TWICE])[0]
    assert ready_made.thresholds.equals(before)
    for wrong in (80, float("nan"), {"helth": 0.5}):
        with pytest.raises(TokenError):
            ready_made.with_thresholds(wrong)


def test_thresholds_for_a_precision_are_the_lowest_that_reach_it(ready_made, posts):
    texts, labels = ([post[key] for post in posts[:200]] for key in ("text", "labels"))
    is_true = np.array(["family" in own for own in labels])
    truth = [["family"] if true else [] for true in is_true]
    tuned = ready_made.with_precision(0.7, texts, truth)
    scores = ready_made.predict_proba(texts)["family"].to_numpy()
    enough = [x for x in scores[~np.isnan(scores)] if is_true[scores >= x].mean() >= 0.7]
    assert np.array_equal(scores > tuned.thresholds["family"], scores >= min(enough))
    assert tuned.thresholds["age"] == ready_made.thresholds["age"]


@pytest.mark.parametrize(
    ("text", "aspect", "redacted"),
    [
        ("Text me on 202-555-0143 any evening", "contact", "Text me on [removed] any evening"),
        ("email: jo@\u200bexample.com", "contact", "email: [removed]"),
        (
            "My card number is 4111 1111 1111 1111, exp 04/29",
            "payment_details",
            "My card number is [removed], exp [removed]",
        ),
        ("Mein Konto: DE89 3704 0044 0532 0130 00", "payment_details", "Mein Konto: [removed]"),
    ],
)
def test_an_identifier_joins_the_findings_and_is_removed_alone(ready_made, text, aspect, redacted):
    (result,) = ready_made.explain([text])
    assert aspect in [finding.name for finding in result.confident]
    assert ready_made.predict_proba([text])[aspect].item() > 0.99
    assert ready_made.redact([text], [aspect]) == [redacted]


def test_a_post_that_is_not_checked_still_lists_its_identifiers(ready_made):
    text = "Моя карта 4111 1111 1111 1111, переводите туда"
    (result,) = ready_made.explain([text])
    assert (result.checked, result.aspects) == (False, None)
    assert shown(text, result, "payment_details") == ["4111 1111 1111 1111"]


def test_the_model_does_not_take_a_reference_number_for_an_id(ready_made):
    texts = ["Tracking number 9400111899223344556677 says delivered", "Order #112-9876543 is late"]
    for result in ready_made.explain(texts):
        assert not set(result.aspects) & set(IDENTIFIER_ASPECTS)
