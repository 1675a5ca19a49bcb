import random
from fnmatch import fnmatchcase

import emoji
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.feature_extraction.text import CountVectorizer

from token_mtl import Lexicon, TextFeatures
from token_mtl.features.meta import hour_features, meta_features
from token_mtl.features.plain_letters import plain_letters
from token_mtl.features.sentiment import sentiment
from token_mtl.features.spelling import spell_out
from token_mtl.features.table import TableFeatures
from token_mtl.features.tokens import Tokens, split
from token_mtl.features.words import Vocabulary

OFF = dict.fromkeys(["categories", "privacy", "sentiment", "encoder", "meta", "words"], False)


def words_of(text):
    tokens = Tokens([text])
    return [tokens.types[i] for i in tokens.ids]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I’m SO tired :( 😴", ["i'm", "so", "tired", ":(", "😴"]),
        ("x-ray #Monday @ann_b!", ["x", "ray", "#", "monday", "<mention>", "!"]),
        ("mail a.b@example.org, 5550100", ["mail", "<email>", ",", "<number>"]),
        ("https://example.org/@a pic.twitter.com/x", ["<link>", "<image>"]),
        ("see www.example.org/me.JPG at 9", ["see", "<image>", "at", "9"]),
    ],
)
def test_tokens(text, expected):
    assert words_of(text) == expected


@pytest.mark.parametrize("seed", range(10))
def test_lexicon_counts_equal_matching_word_by_word(seed):
    rng = random.Random(seed)
    words = ["a", "ab", "abé", "b", "ba", "bab", "é", "🙂"]
    pieces = [*words, "a*", "ab*", "*b", "b*b"]
    categories = {
        name: [" ".join(rng.choices(pieces, k=rng.choice([1, 1, 2]))) for _ in range(3)]
        for name in "xyz"
    }
    posts = [rng.choices(words, k=rng.randrange(7)) for _ in range(30)]

    def starts(post, term):
        parts = term.split()
        return len(post) >= len(parts) and all(map(fnmatchcase, post, parts))

    expected = [
        [
            sum(any(starts(post[i:], term) for term in terms) for i in range(len(post)))
            for terms in categories.values()
        ]
        for post in posts
    ]
    assert_array_equal(Lexicon(categories).count(Tokens([" ".join(p) for p in posts])), expected)


def test_the_bundled_lists_know_person_tense_and_the_eight_privacy_categories():
    lexicon = Lexicon.bundled("categories")
    counts = lexicon.count(Tokens(["I walked", "She will go"]))
    table = pd.DataFrame(counts, columns=list(lexicon.categories)) > 0
    first, second = (
        ["first_person_singular", "past_tense"],
        ["third_person_singular", "future_tense"],
    )
    assert table[first + second].to_numpy().tolist() == [[1, 1, 0, 0], [0, 0, 1, 1]]
    assert len(Lexicon.bundled("privacy").categories) == 8


def test_sentiment_follows_words_negation_and_emoji():
    texts = ["great", "awful", "it isn't great", "not", "great", "not now, great", "😭", "table"]
    assert list(np.sign(sentiment(Tokens(texts))[:, 2])) == [1, -1, -1, 0, 1, 1, -1, 0]


def test_each_meta_feature_has_its_column():
    texts = ["#x", "pic.twitter.com/a", "@b", "https://example.org", "a@example.org", "5550100"]
    found = meta_features(Tokens([*texts, "🎉", "lol"]), Lexicon.bundled("slang"))
    assert_array_equal(found > 0, np.eye(8))


def test_hours_lie_on_a_circle():
    late, midnight, early, unknown = hour_features(np.array([23, 0, 1, np.nan]))
    assert np.linalg.norm(late - midnight) == pytest.approx(np.linalg.norm(early - midnight))
    assert not unknown.any()


def test_the_hour_is_used_only_if_training_had_it():
    frame = pd.DataFrame({"text": ["hi", "hi"], "hour": [3, 15]})
    for training, differs in ((frame, True), (frame["text"], False)):
        X = TextFeatures(encoder=None).fit(training).transform(frame).toarray()
        assert (X[0] != X[1]).any() == differs


def test_words_equal_scikit_learns(posts):
    texts = [post["text"] for post in posts[:1500] if not set(post["text"]) & set("@/0123456789")]
    vocabulary = Vocabulary.fit(Tokens(texts), size=10_000)
    peer = CountVectorizer(tokenizer=split, token_pattern=None, ngram_range=(1, 2), min_df=5).fit(
        texts
    )
    assert set(vocabulary.weights) == set(peer.vocabulary_)
    present = (
        peer.transform(texts).toarray()[:, [peer.vocabulary_[t] for t in vocabulary.weights]] > 0
    )
    weighted = present * np.log1p(len(texts) / present.sum(0))
    expected = weighted / np.linalg.norm(weighted, axis=1, keepdims=True).clip(1e-9)
    assert_allclose(vocabulary.transform(Tokens(texts)).toarray(), expected, atol=1e-6)


def test_copies_of_a_post_do_not_make_its_words_common():
    texts = [f"@friend{i} I am Zebulon" for i in range(9)] + [f"I am {i}" for i in range(9)]
    assert set(Vocabulary.fit(Tokens(texts), 100).weights) == {"i", "am", "i am"}


def test_each_family_stands_alone_and_none_drowns_another(posts):
    texts = [post["text"] for post in posts[:200]]
    defaults = TextFeatures().get_params()
    alone = {
        name: TextFeatures(**OFF | {name: defaults[name]}).fit_transform(texts) for name in OFF
    }
    assert sum(X.shape[1] for X in alone.values()) == TextFeatures().fit_transform(texts).shape[1]
    for name in ("categories", "encoder", "words"):
        assert alone[name].toarray().var(0).sum() == pytest.approx(1, rel=1e-3)
    for name in ("privacy", "sentiment", "meta"):
        assert 0.01 < alone[name].toarray().var(0).sum() < 0.13
    with pytest.raises(ValueError, match="no features"):
        TextFeatures(**OFF).fit(texts)


@pytest.mark.parametrize("texts", [[], [""], [None, "---"], ["a" * 200_000], ["a@" * 50_000]])
def test_odd_texts_give_finite_features(texts, posts):
    features = TextFeatures(encoder=None).fit([post["text"] for post in posts[:100]])
    X = features.transform(texts)
    assert X.shape[0] == len(texts)
    assert np.isfinite(X.data).all()


def test_table_features_ignore_units_and_the_order_of_columns():
    table = pd.DataFrame({"pay": [1.0, 2, np.nan, 5], "zone": pd.Categorical(list("abab"))})
    features = TableFeatures()
    X = features.fit_design(table).to_scipy().toarray()
    in_cents = TableFeatures().fit_design(table.assign(pay=table["pay"] * 100 + 1e9))
    assert_allclose(in_cents.to_scipy().toarray(), X, atol=1e-6)
    assert X[2, 0] == 0
    assert_array_equal(features.design(table[["zone", "pay"]]).to_scipy().toarray(), X)
    with pytest.raises(ValueError, match="'zone' has a value"):
        features.design(table.assign(zone="c"))


def test_spelling_out():
    spelled = spell_out("#SoTired &amp; 😭 https://example.com/aB#cD iPhone é")
    assert " ".join(spelled.split()) == "#So Tired & loudly crying face link iPhone é"


def test_every_emoji_is_named_as_the_library_would_in_a_whole_text():
    def name(_, facts):
        return f" {facts['en'].strip(':').replace('_', ' ')} "

    for symbol in emoji.EMOJI_DATA:
        text = f"it’s {symbol}{symbol}é"
        assert spell_out(text) == emoji.replace_emoji(text, name)


def test_a_flood_of_emoji_is_cut_to_the_distinct_ones():
    assert spell_out("🔥💔" * 5000 + "💊").split() == ["fire", "broken", "heart"] * 6 + ["pill"]


@pytest.mark.parametrize("marks", ["\u0301\u0316", "\u0301\u200b\u0316", "\u0f73\uff9e"])
def test_a_tall_stack_of_accents_is_cut(marks):
    plain = plain_letters(f"a{marks * 5000} e\u0323\u0302")
    assert len(plain) == 1 + 8 + 4
    assert plain.endswith(" e\u0323\u0302")


def test_each_column_has_a_name():
    frame = pd.DataFrame({"text": [f"my cat {x} #pets" for x in "abcde"] + ["ok"], "hour": 6})
    features = TextFeatures(categories=Lexicon({"animals": ["cat"]}))
    table = pd.DataFrame(
        features.fit_transform(frame).toarray(), columns=features.get_feature_names_out()
    )
    assert table.columns[383] == "embedding__383"
    for name in ("categories__animals", "meta__hashtag", "words__my cat"):
        assert list(table[name] > 0) == [True] * 5 + [False]
    assert table["meta__hour_sine"][0] == pytest.approx(-table["meta__double_hour_cosine"][0])
    restored = TextFeatures.from_json(features.to_json(), {}, None)
    assert list(restored.get_feature_names_out()) == list(table.columns)
    assert restored.families_["privacy"] == slice(385, 393)


def test_styled_letters_give_the_features_of_plain_ones(posts):
    features = TextFeatures(encoder=None).fit([post["text"] for post in posts[:100]])
    styled, plain = features.transform(["ᴍʏ ᴍᴜᴍ is ill", "my mum is ill"]).toarray()
    assert_array_equal(styled, plain)
