from itertools import count, islice

import pandas as pd
import pytest
import torch
from pandas.testing import assert_frame_equal

from token_mtl import Detector, SentenceEncoder, TokenError, predict_chunks


@pytest.mark.parametrize("workers", [0, 2])
def test_chunks_give_what_predict_proba_does(ready_made, posts, workers):
    long = "Comets are made of ice. " * 10 + "My card is 4111 1111 1111 1111."
    chunks = [[post["text"] for post in posts[:9]], [], [None, long, "У меня диабет"]]
    chunks.append(pd.Series(["I am 41"], ["own index"]))
    state = torch.get_rng_state()
    predicted = predict_chunks([ready_made], chunks, workers)
    for (probabilities,), chunk in zip(predicted, chunks, strict=True):
        assert_frame_equal(probabilities, ready_made.predict_proba(chunk))
    assert torch.equal(torch.get_rng_state(), state)


def test_only_a_few_chunks_are_read_ahead(ready_made):
    numbers = count()
    endless = ([f"I am {number}"] for number in numbers)
    assert len(list(islice(predict_chunks([ready_made], endless, workers=1), 3))) == 3
    assert next(numbers) <= 7


def test_a_workers_error_keeps_its_message(ready_made):
    with pytest.raises(TokenError, match=r"^a data frame of posts needs"):
        list(predict_chunks([ready_made], [pd.DataFrame({"body": ["hi"]})], workers=1))


def test_detectors_with_the_same_encoder_embed_a_text_once(ready_made, posts, monkeypatch):
    texts, other, untuned = [post["text"] for post in posts[:10]], Detector.load(), Detector.load()
    untuned.features.sentence_encoder = untuned.features.sentence_encoder.with_tuning({})
    detectors, embed, sizes = [ready_made, other, untuned], SentenceEncoder.embed, []
    expected = [detector.predict_proba(texts) for detector in detectors]

    def counting(encoder, tokenised):
        sizes.append(len(tokenised.windows))
        return embed(encoder, tokenised)

    monkeypatch.setattr(SentenceEncoder, "embed", counting)
    for frames in zip(next(predict_chunks(detectors, [texts])), expected, strict=True):
        assert_frame_equal(*frames)
    assert sizes == [10, 10]
    assert type(other.features.sentence_encoder) is SentenceEncoder
