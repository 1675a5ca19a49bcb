import socket

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, StaticEmbedding, Transformer
from transformers import DistilBertConfig, DistilBertModel

from token_mtl import SentenceEncoder
from token_mtl.encoders import packed_bert
from token_mtl.encoders.plain_bert import BertFiles, PlainBert
from token_mtl.features.text import DEFAULT_ENCODER


@pytest.fixture(scope="module")
def reference():
    return SentenceTransformer(DEFAULT_ENCODER, device="cpu")


@pytest.fixture(scope="module")
def texts(posts):
    return [post["text"] for post in posts[:300]] + ["", " ", "🙂", "word " * 250]


@pytest.mark.parametrize("onednn", [True, False])
def test_float32_equals_sentence_transformers(reference, texts, device, onednn, monkeypatch):
    runs = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    monkeypatch.setattr(packed_bert, "_onednn_pays", lambda _: onednn and runs)
    embeddings = SentenceEncoder(DEFAULT_ENCODER, device, float32=True).encode(texts)
    assert_allclose(embeddings, reference.encode(texts), atol=2e-5)


def test_the_fastest_precision_stays_close(reference, texts, device):
    embeddings = SentenceEncoder(DEFAULT_ENCODER, device).encode(texts)
    cosines = (embeddings * reference.encode(texts)).sum(1) / np.linalg.norm(embeddings, axis=1)
    assert cosines.min() > 0.999


def test_a_long_text_is_read_to_its_end():
    start = "The weather was mild and the road was long. " * 60
    endings = ["I have been diagnosed with cancer. " * 10, "We went sailing on the lake. " * 10]
    texts = [start + ending for ending in endings] + ["cancer diagnosis"]
    ill, well, query = SentenceEncoder(DEFAULT_ENCODER).encode(texts)
    assert ill @ query > well @ query + 0.05
    assert np.linalg.norm(ill) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("kind", ["other architecture", "prompt", "static"])
def test_other_models_from_a_folder(kind, reference, texts, tmp_path):
    torch.manual_seed(0)
    if kind == "static":
        model = SentenceTransformer(modules=[StaticEmbedding(reference.tokenizer, embedding_dim=8)])
    else:
        shape = DistilBertConfig(dim=16, n_layers=1, n_heads=2, hidden_dim=16)
        DistilBertModel(shape).save_pretrained(tmp_path / "raw")
        reference.tokenizer.save_pretrained(tmp_path / "raw")
        model = SentenceTransformer(
            modules=[Transformer(str(tmp_path / "raw")), Pooling(16, include_prompt=False)],
            prompts={"query": "the post says: "},
            default_prompt_name="query" if kind == "prompt" else None,
        )
    model.save(str(tmp_path / "model"), create_model_card=False)
    embeddings = SentenceEncoder(str(tmp_path / "model"), float32=True).encode(texts[:40])
    assert_allclose(embeddings, model.encode(texts[:40]), atol=1e-4)


@pytest.mark.parametrize("pooling", ["mean", "cls"])
def test_bert_is_read_from_its_files_only_where_that_is_the_same(pooling, texts, tmp_path):
    model = SentenceTransformer(modules=[Transformer(DEFAULT_ENCODER), Pooling(384, pooling)])
    model.save(str(tmp_path), create_model_card=False)
    assert (BertFiles.find(str(tmp_path)) is not None) == (pooling == "mean")
    embeddings = SentenceEncoder(str(tmp_path), float32=True).encode(texts[:40])
    assert_allclose(embeddings, model.encode(texts[:40]), atol=1e-4)


def test_running_out_of_memory_shrinks_the_batches(texts, monkeypatch):
    encoder, refused = SentenceEncoder(DEFAULT_ENCODER, float32=True), []
    expected, embed = encoder.encode(texts), PlainBert.embed

    def small_card(self, blocks):
        if sum(block.numel() for block in blocks) > 300:
            refused.append(blocks)
            raise torch.OutOfMemoryError
        return embed(self, blocks)

    monkeypatch.setattr(PlainBert, "embed", small_card)
    assert_allclose(encoder.encode(texts), expected, atol=1e-5)
    refusals = len(refused)
    encoder.encode(texts)
    assert len(refused) == refusals > 0


def test_a_cached_encoder_loads_without_the_network(reference, monkeypatch):
    attempts = []

    def refuse(*arguments, **_):
        attempts.append(arguments)
        raise OSError

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    monkeypatch.setattr(socket.socket, "send", refuse)
    assert SentenceEncoder(DEFAULT_ENCODER).encode([]).shape == (0, 384)
    assert not attempts
