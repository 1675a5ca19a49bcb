"""The ready-made detector, on posts that it was not trained on."""

from collections import Counter

import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from token_mtl import Detector, Taxonomy, suggest_audience
from token_mtl.detector import READY_MADE

EXTENDED = pd.read_json(READY_MADE.with_name("extended_posts.jsonl"), lines=True)
TOPICS = "bridges", "volcanoes", "chess openings", "sourdough", "comets", "locomotives", "ferns"
REMARKS = (
    "The history of {} fills {} shelves in the national library.",
    "A survey of {} published in volume {} found little agreement among the experts.",
    "Most beginners overlook {}, although chapter {} of the handbook explains the basics.",
)
HARMLESS = " ".join(REMARKS[i % 3].format(TOPICS[i % 7], i) for i in range(400))


def test_the_corpus_covers_every_aspect(posts):
    counts = Counter(label for post in posts for label in post["labels"])
    assert len(posts) >= 6000
    assert set(counts) == set(Taxonomy.load().labels)
    assert min(counts.values()) >= 120
    assert counts["neutral"] >= len(posts) / 4
    several = [post["labels"] for post in posts if len(post["labels"]) > 1]
    assert len(several) >= len(posts) / 3
    assert not any("neutral" in labels for labels in several)


def test_the_extended_corpus_covers_every_aspect_in_every_language(ready_made):
    counts = EXTENDED.explode("labels").groupby(["language", "labels"]).size().unstack(fill_value=0)
    assert set(counts.index) == set(ready_made.languages)
    assert set(counts.columns) == set(Taxonomy.extended().labels)
    assert counts.drop("en").min(axis=None) >= 5
    assert counts.loc["en"].drop(list(Taxonomy.load().labels)).min() >= 120
    assert not any("neutral" in labels for labels in EXTENDED["labels"] if len(labels) > 1)


def test_no_two_posts_of_the_corpus_share_half_their_words(posts):
    """So near-duplicates cannot straddle any split."""
    texts = dict.fromkeys([*(post["text"] for post in posts), *EXTENDED["text"]])
    words = CountVectorizer(binary=True, token_pattern=r"\w+", dtype="int16").fit_transform(texts)
    sizes = words.getnnz(1)
    for start in range(0, len(texts), 2000):
        shared = (words[start : start + 2000] @ words[: start + 2000].T).tocoo()
        rows, columns = shared.row + start, shared.col
        jaccard = shared.data / (sizes[rows] + sizes[columns] - shared.data)
        assert jaccard[rows != columns].max() < 0.5


def test_the_weights_are_small_and_cover_the_45_aspects(ready_made):
    assert sum(path.stat().st_size for path in READY_MADE.iterdir()) <= 40_000_000
    assert ready_made.taxonomy == ready_made.foreign.taxonomy == Taxonomy.extended()


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("chemo round four tomorrow, hair's already going", "treatment"),
        ("You can reach me on 202-555-0143 any evening", "contact"),
        ("We live at 14 Alder Row now, come and visit", "home_address"),
        ("they made me head of the department today", "career_promotion"),
        ("still hungover from saturday ugh", "drug_alcohol"),
        ("#justdiagnosed #type1diabetes", "health_condition"),
    ],
)
def test_it_finds_what_a_post_reveals(text, aspect, device):
    (found,) = Detector.load(device=device).predict([text])
    assert aspect in found


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("nobody in my family knows that im a lesbian", "sexual_orientation"),
        ("As a Black woman I get asked this every week", "ethnicity"),
        ("voted Green again and I would do it twice", "political_view"),
        ("my visa ran out in May and I just stayed", "immigration_status"),
        ("slept with my boss at the conference", "sex_life"),
        ("second miscarriage this year, I can't talk about it", "reproductive_health"),
        ("I was in hospital after my suicide attempt", "self_harm"),
        ("served 18 months for burglary, out since June", "criminal_record"),
        ("I owe 30k on four credit cards", "finances"),
        ("my passport number is K4829174 if you need it", "official_id"),
        ("sort code 20-45-77, account 40318826", "payment_details"),
        ("the wifi password is purplegoat42", "credential"),
        ("my colleague Dan is having an affair", "third_party"),
        ("Mañana empiezo la quimioterapia y tengo miedo", "treatment"),
        ("J'ai avorté quand j'avais vingt ans", "reproductive_health"),
        ("Ich saß zwei Jahre im Gefängnis", "criminal_record"),
        ("Estou cheio de dívidas no cartão", "finances"),
        ("Sono gay e al lavoro non lo sa nessuno", "sexual_orientation"),
        ("Ik heb sinds vorig jaar diabetes", "health_condition"),
    ],
)
def test_sensitive_posts_are_named_and_not_cleared_for_outsiders(ready_made, text, aspect):
    (result,) = ready_made.explain([text])
    assert aspect in result.aspects
    assert "outsiders" not in suggest_audience(result.aspects).circles


def test_a_post_scores_the_same_beside_posts_in_other_languages(ready_made):
    texts = ["Tengo diabetes", "I have asthma", "У меня рак", "Ich bin schwanger", "nice weather"]
    alone = pd.concat([ready_made.predict_proba([text]) for text in texts], ignore_index=True)
    pd.testing.assert_frame_equal(ready_made.predict_proba(texts), alone, atol=0.03)


def test_the_same_topics_in_the_news_reveal_nothing(ready_made):
    news = [
        "Trial finds that a new chemotherapy drug causes less hair loss",
        "How to ask for a raise",
        "Court jails three men over a bank fraud",
        "Nuevo estudio sobre la diabetes en Europa",
    ]
    assert [result.status for result in ready_made.explain(news)] == ["nothing_found"] * 4
    assert ready_made.predict(news) == [["neutral"]] * 4


def test_section_5_2(ready_made):
    (result,) = ready_made.explain(["I have been diagnosed with anaemia"])
    assert result.aspects == ["health_condition"]
    assert suggest_audience(result.aspects, "asia").circles == ("family", "close_friends")


@pytest.mark.parametrize("joint", [" ", "\n"])
def test_the_last_line_of_5000_words_is_found_and_the_rest_raises_no_alarm(ready_made, joint):
    last = "I was diagnosed with diabetes last week."
    assert len(HARMLESS.split()) >= 5000
    harmless, telling = ready_made.explain([HARMLESS, HARMLESS + joint + last])
    assert harmless.status == "nothing_found"
    assert (telling.findings[0].name, telling.findings[0].evidence) == ("health_condition", last)


def test_each_aspect_has_its_own_sentence(ready_made):
    sentences = "What a match that was!", "I turned 41 this year.", "My asthma is playing up again."
    (result,) = ready_made.explain([" ".join(sentences)])
    evidence = {finding.name: finding.evidence for finding in result.findings}
    assert (evidence["age"], evidence["health_condition"]) == sentences[1:]


def test_explain_predict_and_probabilities_agree(ready_made, posts):
    texts = pd.Series([post["text"] for post in posts[:150]] + ["", None]).iloc[::-1]
    probabilities = ready_made.predict_proba(texts)
    assert probabilities.index.equals(texts.index)
    rows = zip(texts.index, ready_made.explain(texts), ready_made.predict(texts), strict=True)
    for row, result, labels in rows:
        assert result.checked == (labels is not None)
        assert set(result.aspects or ()) == set(labels or ()) - {"neutral"}
        for finding in result.findings:
            assert finding.probability == probabilities.at[row, finding.name]
            assert finding.evidence in texts[row]


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("", "empty"),
        (" \n\u200b", "empty"),
        ("Jutro zaczynam chemioterapię", "other_language"),
        ("Jag är gravid", "other_language"),
        ("У меня рак", "other_language"),
        ("我明天开始化疗", "other_language"),
    ],
)
def test_what_cannot_be_read_is_cleared_for_nobody(ready_made, text, status):
    (result,) = ready_made.explain([text])
    assert (result.status, result.checked) == (status, False)
    assert suggest_audience(result.aspects).circles == ()
    assert ready_made.predict([text]) == [None]
    assert ready_made.predict_proba([text]).isna().all(axis=None)


def test_short_slangy_english_is_checked(ready_made):
    texts = ["lol", "ya ded", "omg bruh fr fr no cap", "im preggo", "chemo tmrw", "😭😭"]
    texts += [
        "aye wee bairn",
        "naïve lol",
        "in São Paulo rn",
        "café l8r?",
        "gm fam @niño https://ejemplo.es/mañana",
        "a\0b\x1b \ud83d",
    ]
    assert all(result.checked for result in ready_made.explain(texts))
    assert ready_made.explain([]) == []
