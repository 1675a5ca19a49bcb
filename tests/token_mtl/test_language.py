import pytest

from token_mtl import TextFeatures, TokenError
from token_mtl.features.hashtags import read_hashtags
from token_mtl.features.language import identify, languages_of

EXPECTED = ["en", "es", "fr", "de", "pt", "it", "nl"]


@pytest.mark.parametrize(
    "text",
    [
        *("lol", "ya ded", "omg bruh fr fr no cap", "im preggo", "chemo tmrw", "im bi", "im 23f"),
        *("aye wee bairn", "naïve lol", "in São Paulo rn", "café l8r?", "yaaasss qween"),
        *("😭😭", "¯\\_(ツ)_/¯", "ಠ_ಠ", "07700 900123", "a\0b\x1b ?", "on sertraline"),
        "gm fam @niño https://ejemplo.es/mañana",
        "mail maria.gonzalez@correo.es or use ghp_x7Kq9zLmWv3nB8rT",
        "my name is Oluwaseun Adeyemi",
        "#justdiagnosed #type1diabetes",
        "so tired #mañanaserámejor",
    ],
)
def test_short_and_slangy_english_is_english(text):
    assert identify(text, EXPECTED) == identify(text, ["en"]) == "en"


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Tengo VIH", "es"),
        ("#tengocancer", "es"),
        ("Je suis gay", "fr"),
        ("bin schwanger", "de"),
        ("Estou grávida", "pt"),
        ("ho il cancro", "it"),
        ("ik heb hiv", "nl"),
        ("Had a great day at the beach with everyone. Tengo VIH.", "es"),
    ],
)
def test_any_sentence_in_another_expected_language_decides(text, language):
    assert identify(text, EXPECTED) == language


@pytest.mark.parametrize(
    "text",
    [
        *("У меня диабет", "癌", "Έχω καρκίνο", "יש לי סרטן", "මට පිළිකාවක්", "#УМеняРак"),
        *("Mam raka", "Jag är gay", "hamileyim", "Saya hamil", "Buntis ako", "Olen raskaana"),
        *("Tinc càncer", "Ninapenda kusoma vitabu", "so tired today 我有癌症"),
        "The weather is fine and the train is on time. " * 30 + "У меня диабет и рак. " * 30,
    ],
)
def test_any_other_language_is_told_however_short(text):
    assert identify(text, EXPECTED) not in EXPECTED


def test_one_foreign_phrase_does_not_make_a_long_post_unreadable():
    text = "The guide taught us to say thank you before we went on to the old town. Dziękuję!"
    assert identify(text, EXPECTED) == "en"


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("Saya tidak tahu di mana dia tinggal", "id"),
        ("Saya tidak tahu di mana dia tinggal", "ms"),
        ("אני גר בירושלים עם אחותי", "iw"),
        ("Ninapenda kusoma vitabu kila siku nyumbani", "sw"),
    ],
)
def test_saved_models_keep_their_language_codes(text, code):
    assert identify(text, [code]) == code
    assert identify("Today I am going into town with my sister", [code]) != code


def test_the_languages_of_a_corpus_leave_out_strays():
    texts = ["Das Wetter ist heute schön"] * 60 + ["The weather is fine today"] * 39
    assert languages_of([*texts, "Il fait beau aujourd'hui", "123"]) == ["de", "en"]
    assert languages_of(f"I am {age}" for age in range(30)) == ["en"]
    assert languages_of(["Ninapenda kusoma vitabu kila siku nyumbani", "123"]) == ["sw"]


def test_a_model_checks_the_languages_that_it_was_trained_on():
    german = [
        "Heute gehe ich mit meiner Schwester in die Stadt",
        "Das Wetter ist wieder sehr schön",
    ]
    both = [german[0], "Today I am going into town with my sister"]
    for languages, readable in ((None, [True, False]), (["en"], [False, True]), ([], [True, True])):
        features = TextFeatures(encoder=None, languages=languages).fit(german)
        assert features.prepare(both)[1].tolist() == readable
    with pytest.raises(TokenError, match="'english' is not a language code"):
        TextFeatures(encoder=None, languages=["english"]).fit(german)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("#JustDiagnosed #Type1Diabetes", "Just Diagnosed Type 1 Diabetes"),
        ("#justdiagnosed#type1diabetes", "just diagnosed type 1 diabetes"),
        ("#IVFJourney #my_divorce #6monthssober", "IVF Journey my divorce 6 months sober"),
        ("#imgay #ichbinschwanger", "im gay ich bin schwanger"),
        ("#therapist #sertraline #kowalski", "therapist sertraline kowalski"),
        ("we are #1, door code #4471", "we are #1, door code #4471"),
        ("https://example.com/a#myplan &#x27;", "https://example.com/a#myplan &#x27;"),
        ("#" + "a" * 100_000, "a" * 100_000),
    ],
    ids=range(8),
)
def test_hashtags_are_read_as_words(text, words):
    assert read_hashtags(text) == words
