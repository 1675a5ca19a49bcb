"""The ready-made detector, on posts that it was not trained on."""

from collections import Counter

import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from token_mtl import Detector, Taxonomy, suggest_audience
from token_mtl.detector import READY_MADE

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


def test_no_two_posts_of_the_corpus_share_half_their_words(posts):
    """So near-duplicates cannot straddle any split."""
    words = CountVectorizer(binary=True, token_pattern=r"\w+").fit_transform(
        post["text"] for post in posts
    )
    sizes, shared = words.getnnz(1), (words @ words.T).tocoo()
    jaccard = shared.data / (sizes[shared.row] + sizes[shared.col] - shared.data)
    assert jaccard[shared.row != shared.col].max() < 0.5


def test_the_weights_are_small_and_cover_the_32_aspects(ready_made):
    assert sum(path.stat().st_size for path in READY_MADE.iterdir()) <= 10_000_000
    assert ready_made.taxonomy == Taxonomy.load()


@pytest.mark.parametrize(
    ("text", "aspect"),
    [
        ("round four starts tomorrow, hair's already going", "treatment"),
        ("You can reach me on 202-555-0143 any evening", "contact"),
        ("We live at 14 Alder Row now, come and visit", "home_address"),
        ("they made me head of the department today", "career_promotion"),
        ("still hungover from saturday ugh", "drug_alcohol"),
    ],
)
def test_it_finds_what_a_post_reveals(text, aspect, device):
    (found,) = Detector.load(device=device).predict([text])
    assert aspect in found


def test_the_same_topics_in_the_news_reveal_nothing(ready_made):
    news = [
        "Trial finds that a new chemotherapy drug causes less hair loss",
        "How to ask for a raise",
    ]
    assert [result.status for result in ready_made.explain(news)] == ["nothing_found"] * 2
    assert ready_made.predict(news) == [["neutral"]] * 2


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
        ("Mañana empiezo la quimioterapia y tengo miedo", "other_language"),
        ("Ich wohne seit drei Jahren in der Hauptstrasse", "other_language"),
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
