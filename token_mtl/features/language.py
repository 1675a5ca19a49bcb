"""Which language a post is in, so that no model reads one that it was not trained on.

ELD names the language of each sentence from its letters. That settles most sentences. For the
rest, mostly short ones and slang, the likeliest languages are compared by how common the
sentence's words are in each. CLD2 proposes the languages that ELD does not know.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache

import eldc
import pycld2

from token_mtl.errors import TokenError
from token_mtl.features.hashtags import read_hashtags
from token_mtl.features.word_frequency import frequencies, zipf

UNKNOWN = "un"

# Links, handles, addresses, numbers and keys are in no language.
_NO_LANGUAGE = re.compile(r"(?<!\S)(?:@|https?://|www\.)\S+|(?<!\S)(?=[^#\s]*?[\d@_])[!-~]+(?!\S)")
_SIGN_OF_NO_LANGUAGE = re.compile(r"[\d@_]|://|www\.")  # quicker to rule out
_HASHTAG = re.compile(r"#\w+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_LATIN = r"A-Za-zªºÀ-ÖØ-öø-ʯḀ-ỿ"
# Up to 600 characters with no change of script and no sentence end. ELD reads 1,000 bytes.
_SENTENCE = re.compile(
    rf"[{_LATIN}](?:[{_LATIN} ,']{{1,30}}+|[^\w.!?\n]){{0,20}}"
    rf"|[^\W\d_{_LATIN}][^{_LATIN}.!?\n。]{{0,299}}"
)
_LATIN_WORD = re.compile(rf"[{_LATIN}]+(?:'[{_LATIN}]+)?")
# A lone letter is part of a face or a formula, unless it is a Chinese or Korean word.
_ANY_WORD = re.compile(r"[^\W\d_][^\s\0-@\[-`{-¿]|[一-鿿가-힣]")
_DRAWN_OUT = re.compile(r"(.)\1{2,}")

# Saved models name languages as CLD2 does. CLD2 takes much informal English for Scots, and ELD
# does not tell Malay from Indonesian.
_SAME_LANGUAGE = {"he": "iw", "sco": "en", "zh-Hant": "zh", "ms": "id", "und": UNKNOWN}
_KNOWN_TO_ELD = {_SAME_LANGUAGE.get(code, code) for code in eldc.LANGUAGES}

_CLEAR_SCORE = 0.7  # ELD's scores run from 0 to 1.
_RIVAL_MARGIN = 0.15
_MOST_UNREAD_SHARE = 1 / 3
_LEAST_SHARE_OF_POSTS = 0.02

# A language's likelihood is a sum on the Zipf scale. These terms were tuned on short English posts
# and on the first words of sentences in other languages.
_LEAD_OF_FIRST = 3.0  # the language that is expected most
_LEAD_OF_EXPECTED = 1.0
_WEIGHT_OF_LETTERS = 4.0  # for ELD's score, beyond a clear one
_BEYOND_SHORT_LIST = 1.5  # for a word that the language's list lacks
_BEYOND_LONG_LIST = -1.0
_WORD_WITHOUT_LIST = 2.5  # for any word of a language that has no list

eldc.init()
_ELD = eldc.instance()
_ELD.set_scores(5)


def identify(text: str, expected: Sequence[str]) -> str:
    """The language in which to read a text, given the codes of those that can be read.

    It is not among the `expected` if over a third of the text is in none of them. It is the
    first of them only if the text has none of the others, or has no words at all.
    """
    as_given = _by_code(tuple(expected))
    codes, sentences = list(as_given), _sentences(text)
    found = [_language(sentence, codes) for sentence in sentences]
    if set(found) <= {codes[0]}:
        return expected[0]

    sizes: Counter[str] = Counter()
    for sentence, code in zip(sentences, found, strict=True):
        sizes[code] += len(sentence.encode())  # in bytes, as a Chinese character says more
    unread = Counter({code: size for code, size in sizes.items() if code not in as_given})
    if unread.total() > _MOST_UNREAD_SHARE * sizes.total():
        return unread.most_common(1)[0][0]
    others = [code for code, _ in sizes.most_common() if code in codes[1:]]
    return as_given[others[0]] if others else expected[0]


def languages_of(texts: Iterable[str]) -> list[str]:
    """The codes of the languages that these texts are in, commonest first."""
    texts = [text for text in texts if _sentences(text)]
    sure = Counter(filter(None, map(_sure_language, texts)))
    expected = [code for code, _ in sure.most_common(1)] or ["en"]
    counts = Counter(identify(text, expected) for text in texts)
    del counts[UNKNOWN]
    least = _LEAST_SHARE_OF_POSTS * counts.total()
    return [code for code, count in counts.most_common() if count >= least]


def check_languages(codes: Iterable[str]) -> None:
    known = {code for _, code in pycld2.LANGUAGES}
    for code in codes:
        if code not in known:
            raise TokenError(f"{code!r} is not a language code such as en or de")


def _code(name: str) -> str:
    return _SAME_LANGUAGE.get(name, name)


@cache
def _by_code(names: tuple[str, ...]) -> dict[str, str]:
    return {_code(name): name for name in names}


def _sentences(text: str) -> list[str]:
    """Those that have a word in them, less whatever is in no language."""

    def split(text: str) -> list[str]:
        return [sentence for sentence in _SENTENCE.findall(text) if _ANY_WORD.search(sentence)]

    text = unicodedata.normalize("NFKC", text)
    if _SIGN_OF_NO_LANGUAGE.search(text):
        text = _NO_LANGUAGE.sub(" ", text)
    # Hashtags are often English in any language, so they count only where they are all there is.
    return split(_HASHTAG.sub(" ", text)) or split(read_hashtags(text))


def _sure_language(text: str) -> str | None:
    guess = _ELD.detect_details(text)
    return _language_beyond_eld(text) or (_code(guess.language) if guess.reliable else None)


def _language(sentence: str, expected: Sequence[str]) -> str:
    guess = _ELD.detect_details(sentence)
    if guess.language == expected[0] and guess.scores.get(guess.language, 0) >= _CLEAR_SCORE:
        return expected[0]
    scores = {_code(code): score for code, score in guess.scores.items()}
    other = _language_beyond_eld(sentence)
    words = _telling_words(sentence)
    if other in expected or not words:  # Outside the Latin alphabet, the letters say enough.
        return other or next(iter(scores), UNKNOWN)

    def likelihood(code: str) -> float:
        is_first = code == expected[0]
        lead = _LEAD_OF_FIRST if is_first else _LEAD_OF_EXPECTED * (code in expected)
        by_letters = _WEIGHT_OF_LETTERS * max(scores.get(code, 0) - _CLEAR_SCORE, 0)
        return lead + by_letters + _commonness(words, code, rare_words=is_first)

    least = max(scores.values(), default=0) - _RIVAL_MARGIN
    rivals = [code for code, score in scores.items() if score >= least]
    return max([expected[0], other or UNKNOWN, *rivals], key=likelihood)


def _telling_words(sentence: str) -> list[str]:
    """Its words in the Latin alphabet, as a word list has them. Names are in no language."""
    plain = _DRAWN_OUT.sub(r"\1", _HUMP.sub(" ", sentence)).replace("’", "'")
    words = _LATIN_WORD.findall(plain)
    return [word.lower() for i, word in enumerate(words) if i == 0 or not word.istitle()]


def _language_beyond_eld(sentence: str) -> str | None:
    printable = "".join(filter(str.isprintable, sentence))  # CLD2 refuses control characters.
    reliable, _, ((_, code, _, _), *_) = pycld2.detect(printable, isPlainText=True)
    code = _code(code)
    return code if reliable and code not in _KNOWN_TO_ELD and code != UNKNOWN else None


def _commonness(words: list[str], language: str, rare_words: bool) -> float:
    """The sum of the words' Zipf frequencies in the language."""
    listed = frequencies(language, rare_words)
    if not listed:
        return _WORD_WITHOUT_LIST * len(words)
    unlisted = _BEYOND_LONG_LIST if rare_words else _BEYOND_SHORT_LIST
    # People type "im" and "dont" for "i'm" and "don't".
    shares = (listed.get(word, 0) + listed.get(f"{word[:-1]}'{word[-1]}", 0) for word in words)
    return sum(zipf(share) if share else unlisted for share in shares)
