import numpy as np
import pytest

from token_mtl.features.plain_letters import origins, plain_letters
from token_mtl.findings.passages import Splitter


@pytest.mark.parametrize("seed", range(20))
def test_passages_lose_no_word_stay_short_and_know_their_places(seed):
    rng = np.random.default_rng(seed)
    ends = rng.choice(
        [" ", ". ", "\n", '" ', "\n\n", " 😭\r\n"], 400, p=rng.dirichlet([30] + [1] * 5)
    )
    text = "".join(f"Wörd{i}{end}" for i, end in enumerate(ends))
    found = Splitter("en", 42).sentences(text)
    assert {word for passage in found for word in passage.split()} == set(text.split())
    assert max(len(passage.split()) for passage in found) < 42 + 3
    for passage, places in found.items():
        assert all(text[start:end].split() == passage.split() for start, end in places)


@pytest.mark.parametrize(
    ("styled", "plain"),
    [
        ("𝗜 𝘢𝘮 𝟰𝟭, 𝓸𝓴", "I am 41, ok"),
        ("ｊｏ＠ｅｘａｍｐｌｅ．ｃｏｍ\u3000１", "jo@example.com 1"),
        ("ᴍʏ ᴡɪғᴇ ǫᴜɪᴛ", "my wife quit"),
        ("ⓖⓐⓨ 🅶🅰🆈 ᵍᵃʸ", "gay gay gay"),
        ("dia\u200bbe\u00adtes\u200d \u202eok\ufeff", "diabetes ok"),
        ("s\u0336i\u0336c\u0336k\u0336 ﬁne", "sick fine"),
        ("0\ufe0f\u20e37\ufe0f\u20e3 ٠٧", "07 07"),
    ],
)
def test_styled_letters_read_as_plain_ones(styled, plain):
    assert plain_letters(styled) == plain_letters(plain) == plain
    index = origins(styled)
    assert (len(index), index[-1]) == (len(plain) + 1, len(styled))


@pytest.mark.parametrize("text", ["Mañana… ½ m² ™", "Қазақ ғалым", "👩🏽\u200d💻 ❤\ufe0f 🇫🇷", "我"])
def test_accents_scripts_and_emoji_stay(text):
    assert plain_letters(text) == text
