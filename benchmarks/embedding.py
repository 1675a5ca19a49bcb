"""From text to embeddings, against `SentenceTransformer.encode`."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import normalize

from benchmarks import workloads
from benchmarks.harness import Setting, race_on_texts, show_times
from token_mtl import Detector, SentenceEncoder
from token_mtl.devices import fastest_dtype
from token_mtl.features.text import DEFAULT_ENCODER

_PARTS = 4  # for the warm-up and three repeats


def embedding(setting: Setting) -> None:
    on_cpu = setting.device.type == "cpu"
    size = 1000 if on_cpu else 100_000
    posts = workloads.distinct_texts(setting.data, _PARTS * size)
    inputs = {
        f"{size:,} posts": posts,
        "32 posts": posts[-32 * _PARTS :],
        f"{size // 20:,} texts of 8 posts each": [
            " ".join(posts[start : start + 8]) for start in range(0, len(posts), 20)
        ],
    }
    with TemporaryDirectory() as folder:
        name = DEFAULT_ENCODER if setting.data else workloads.random_minilm(Path(folder), posts)
        print(f"\nEncoder: {DEFAULT_ENCODER}{'' if setting.data else ', with random weights'}")
        _compare(name, inputs, setting.device, (32, 128) if on_cpu else (128, 512, 2048))


def whole_detector(setting: Setting) -> None:
    """The ready-made detector on English posts, against a smaller encoder with nothing on top."""
    size = 1000 if setting.device.type == "cpu" else 100_000
    detector = Detector.load(device=setting.device)
    bare = _peer(DEFAULT_ENCODER, setting.device, torch.float32)
    entrants: dict[str, Callable[[list[str]], object]] = {
        "Detector.predict_proba": detector.predict_proba,
        "Detector.explain": detector.explain,
        "all-MiniLM-L6-v2 in sentence-transformers": bare.encode,
    }
    posts = workloads.distinct_texts(setting.data, _PARTS * size)
    show_times(f"The whole detector on {size:,} posts", race_on_texts(entrants, posts))


def _compare(
    name: str, inputs: dict[str, list[str]], device: torch.device, batch_sizes: tuple[int, ...]
) -> None:
    ours, exact = SentenceEncoder(name, device), _peer(name, device, torch.float32)
    entrants: dict[str, Callable[[list[str]], object]] = {
        "SentenceEncoder": ours.encode,
        "SentenceEncoder, float32": SentenceEncoder(name, device, float32=True).encode,
        "encode at its defaults": exact.encode,
    }
    dtypes = [fastest_dtype(device)] if device.type == "cpu" else [torch.bfloat16, torch.float16]
    for dtype in dtypes:
        peer = _peer(name, device, dtype)
        for size in batch_sizes:
            entrants[f"encode, {dtype}, batches of {size}"] = partial(peer.encode, batch_size=size)
    for title, texts in inputs.items():
        times, sample = race_on_texts(entrants, texts), texts[:32]
        cosine = (normalize(ours.encode(sample)) * normalize(exact.encode(sample))).sum(1).min()
        show_times(f"Embedding {title}; least cosine to float32 {cosine:.5f}", times)


def _peer(name: str, device: torch.device, dtype: torch.dtype) -> Any:
    folder = SentenceEncoder(name).folder
    return SentenceTransformer(str(folder), device=str(device)).to(dtype)
