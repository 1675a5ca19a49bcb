import random
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose, assert_array_equal
from safetensors.torch import load_file
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import StaticEmbedding
from tokenizers import Tokenizer

from tests.simulated_gpu import simulated_gpu
from tests.token_mtl.encoders.tiny import tiny_encoder
from token_mtl import SentenceEncoder, TokenError
from token_mtl.encoders import packed_bert
from token_mtl.encoders.plain_bert import BertFiles, PlainBert
from token_mtl.encoders.tuning import compress_tuning
from token_mtl.encoders.windows import WindowTokenizer
from token_mtl.features.text import DEFAULT_ENCODER


@pytest.fixture(scope="module")
def reference():
    return SentenceTransformer(str(SentenceEncoder(DEFAULT_ENCODER).folder), device="cpu")


@pytest.fixture(scope="module")
def texts(posts):
    return ["", " ", "🙂", " two  spaces\n", "a " * 199] + [post["text"] for post in posts[:60]]


@pytest.fixture(scope="module")
def expected(reference, texts):
    return reference.encode(texts, batch_size=4)


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tiny")
    tiny_encoder(folder)
    return str(folder)


@pytest.mark.parametrize("onednn", [True, False])
def test_float32_equals_sentence_transformers(expected, texts, device, onednn, monkeypatch):
    runs = torch.backends.mkldnn.is_available()
    monkeypatch.setattr(packed_bert, "onednn_pays", lambda: onednn and runs)
    embeddings = SentenceEncoder(DEFAULT_ENCODER, device, float32=True).encode(texts)
    assert_allclose(embeddings, expected, atol=2e-5)


def test_the_fastest_precision_stays_close(expected, texts, device):
    embeddings = SentenceEncoder(DEFAULT_ENCODER, device).encode(texts)
    cosines = (embeddings * expected).sum(1) / np.linalg.norm(embeddings, axis=1)
    assert cosines.min() > 0.999


def test_a_long_text_is_read_to_its_end():
    start = "The weather was mild and the road was long. " * 60
    endings = ["I have been diagnosed with cancer. " * 10, "We went sailing on the lake. " * 10]
    texts = [start + ending for ending in endings] + ["cancer diagnosis"]
    ill, well, query = SentenceEncoder(DEFAULT_ENCODER).encode(texts)
    assert ill @ query > well @ query + 0.05
    assert np.linalg.norm(ill) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_windows_are_those_of_the_tokenizers_own_truncation(seed):
    rng, file = random.Random(seed), str(SentenceEncoder(DEFAULT_ENCODER).folder / "tokenizer.json")
    pieces = [
        " ",
        " ",
        "  ",
        "\n",
        "\0",
        "\u0301",
        "İ",
        "Σ",
        "中",
        "🙂",
        "[SEP]",
        "it's",
        "un",
        ".",
    ]
    texts = ["".join(rng.choices(pieces, k=rng.randrange(40))) for _ in range(1000)]
    oracle = Tokenizer.from_file(file)
    oracle.no_padding()
    oracle.enable_truncation(9)
    expected = [
        [x.ids for x in (first, *first.overflowing)] for first in oracle.encode_batch(texts)
    ]
    assert WindowTokenizer(Tokenizer.from_file(file), 9)(texts) == expected


def test_repeated_texts_and_windows_are_embedded_once(tiny, monkeypatch):
    embed, tokens = PlainBert.embed, []

    def counting(self, blocks):
        tokens.extend(block.ids.numel() for block in blocks)
        return embed(self, blocks)

    monkeypatch.setattr(PlainBert, "embed", counting)
    first, _, again = SentenceEncoder(tiny, "cpu").encode(["hello", "." * 100_000, "hello"])
    assert sum(tokens) == 3 + 202
    assert_array_equal(first, again)


@pytest.mark.parametrize(
    ("kind", "pooling", "prompt", "is_plain"),
    [
        ("bert", "cls", None, True),
        ("xlm-roberta", "cls", None, True),
        ("xlm-roberta", "mean", None, True),
        ("bert", "max", None, False),
        ("distilbert", "mean", None, False),
        ("bert", "mean", "query", False),
    ],
)
def test_each_kind_of_model_on_each_device(kind, pooling, prompt, is_plain, texts, tmp_path):
    prompts = {"query": "the post says: "}
    model = tiny_encoder(tmp_path, kind, pooling, prompts=prompts, default_prompt_name=prompt)
    assert (BertFiles.read(tmp_path) is not None) == is_plain
    short = [text for text in texts if len(model.tokenizer(text)["input_ids"]) <= 202]
    short = short[:4] + short[5:] if prompt else short
    expected = model.encode(short)
    assert_allclose(SentenceEncoder(str(tmp_path), "cpu", True).encode(short), expected, atol=1e-4)
    with simulated_gpu():
        on_gpu = SentenceEncoder(str(tmp_path), "cuda", True).encode(short)
    assert_allclose(on_gpu, expected, atol=1e-4)


def test_a_model_without_a_transformer(reference, texts, tmp_path):
    model = SentenceTransformer(modules=[StaticEmbedding(reference.tokenizer, embedding_dim=8)])
    model.save(str(tmp_path), create_model_card=False)
    encoder = SentenceEncoder(str(tmp_path), float32=True)
    assert_allclose(encoder.encode(texts), model.encode(texts), atol=1e-4)
    assert encoder.encode([]).shape == (0, 8)


@pytest.mark.parametrize("kind", ["bert", "distilbert"])
def test_the_pooling_can_be_replaced(kind, texts, tmp_path):
    tiny_encoder(tmp_path / "cls", kind, "cls")
    expected = tiny_encoder(tmp_path / "mean", kind, "mean").encode(texts)
    encoder = SentenceEncoder(str(tmp_path / "cls"), float32=True, pooling="mean")
    assert_allclose(encoder.encode(texts), expected, atol=1e-4)


@pytest.mark.parametrize(("bits", "tolerance"), [(8, 0.02), (4, 0.3)])
def test_compressed_fine_tuning_stays_close(bits, tolerance, tiny, texts):
    pretrained, generator = load_file(f"{tiny}/model.safetensors"), torch.Generator().manual_seed(0)
    tuned = {
        name: x + 0.05 * torch.randn(x.shape, generator=generator) if "layer" in name else x
        for name, x in pretrained.items()
    }
    compressed, encoder = (
        compress_tuning(pretrained, tuned, bits),
        SentenceEncoder(tiny, None, True),
    )
    assert not any(name.startswith("embeddings") for name in compressed)
    assert compressed["encoder.layer.0.output.dense.weight.delta"].nbytes == 16 * 32 * bits // 8
    before, exact = encoder.encode(texts), encoder.with_tuning(tuned).encode(texts)
    error = np.linalg.norm(encoder.with_tuning(compressed).encode(texts) - exact)
    assert error < tolerance * np.linalg.norm(before - exact)


def test_weights_of_another_shape_are_refused(tiny):
    tuned = {"encoder.layer.0.output.dense.bias": torch.zeros(3)}
    with pytest.raises(TokenError, match="do not fit"):
        SentenceEncoder(tiny, tuned=tuned).encode(["hello"])


@pytest.mark.parametrize("file", ["model.safetensors", "tokenizer.json", "config.json"])
def test_a_file_that_was_cut_off_is_named(file, tmp_path):
    tiny_encoder(tmp_path, "xlm-roberta")
    (tmp_path / file).write_bytes((tmp_path / file).read_bytes()[:-40])
    with pytest.raises(TokenError, match=f"{file}.*damaged"):
        SentenceEncoder(str(tmp_path)).encode(["hello"])


@pytest.mark.parametrize("kind", ["cpu", "cuda"])
def test_running_out_of_memory_shrinks_the_batches(kind, tiny, texts, monkeypatch):
    expected, embed, refused = SentenceEncoder(tiny, "cpu", True).encode(texts), PlainBert.embed, []

    def small_memory(self, blocks):
        if sum(block.ids.numel() for block in blocks) > 300:
            refused.append(blocks)
            raise torch.OutOfMemoryError
        return embed(self, blocks)

    monkeypatch.setattr(PlainBert, "embed", small_memory)
    with simulated_gpu():
        encoder = SentenceEncoder(tiny, kind, float32=True)
        assert_allclose(encoder.encode(texts), expected, atol=1e-4)
        refusals = len(refused)
        encoder.encode(texts)
    assert len(refused) == refusals > 0


@pytest.mark.parametrize("kind", ["cuda", "mps"])
def test_a_gpu_is_waited_for_once_a_call_and_sees_few_shapes(kind, tiny, posts):
    texts = [post["text"] for post in posts]
    with simulated_gpu(kind) as gpu:
        encoder = SentenceEncoder(tiny, float32=True)
        assert encoder.device == gpu.device
        gpu.syncs = 0
        for start in range(0, 4096, 1024):
            embeddings = encoder.encode(texts[start : start + 1024])
        assert gpu.syncs == 4
    assert len({length for _, _, length, _ in gpu.attention_shapes}) <= 10
    assert len(gpu.attention_shapes) <= 32
    assert kind == "mps" or not gpu.cudnn_attention
    on_cpu = SentenceEncoder(tiny, "cpu", float32=True).encode(texts[3072:4096])
    assert_allclose(embeddings, on_cpu, atol=1e-4)


def test_threads_share_one_encoder_and_load_it_once(tiny, texts, monkeypatch):
    expected, load, loads = SentenceEncoder(tiny, None, True).encode(texts), PlainBert.__init__, []
    monkeypatch.setattr(PlainBert, "__init__", lambda *x: loads.append(x) or load(*x))
    encoder = SentenceEncoder(tiny, float32=True)
    with ThreadPoolExecutor(8) as threads:
        embeddings = np.vstack(list(threads.map(encoder.encode, ([text] for text in texts))))
    assert_allclose(embeddings, expected, atol=1e-4)
    assert len(loads) == 1


def test_the_ready_made_detector_imports_no_slow_library():
    program = (
        "import sys, token_mtl; token_mtl.Detector.load().predict(['I am 41 and I live here'])"
    )
    run = subprocess.run(
        [sys.executable, "-c", f"{program}; print(*sys.modules)"], check=True, capture_output=True
    )
    assert not {"transformers", "huggingface_hub.file_download"} & set(run.stdout.decode().split())
