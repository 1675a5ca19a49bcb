"""From text to embeddings, against `SentenceTransformer.encode`."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from sentence_transformers import SentenceTransformer
from sklearn.preprocessing import normalize

from benchmarks import workloads
from benchmarks.harness import Setting, race, show_times
from token_mtl import SentenceEncoder
from token_mtl.devices import fastest_dtype
from token_mtl.features.text import DEFAULT_ENCODER


def embedding(setting: Setting) -> None:
    on_cpu = setting.device.type == "cpu"
    posts = workloads.texts(setting.data, 2000 if on_cpu else 100_000)
    inputs = {
        f"{len(posts):,} posts": posts,
        "32 posts": posts[-32:],
        f"{len(posts) // 10:,} texts of 8 posts each": [
            " ".join(posts[start : start + 8]) for start in range(0, len(posts), 10)
        ],
    }
    with TemporaryDirectory() as folder:
        name = DEFAULT_ENCODER if setting.data else workloads.random_minilm(Path(folder), posts)
        print(f"\nEncoder: {DEFAULT_ENCODER}{'' if setting.data else ', with random weights'}")
        _compare(name, inputs, setting.device, (16, 32, 128) if on_cpu else (128, 512, 2048))


def _compare(
    name: str, inputs: dict[str, list[str]], device: torch.device, batch_sizes: tuple[int, ...]
) -> None:
    ours, ours_float32 = SentenceEncoder(name, device), SentenceEncoder(name, device, float32=True)
    dtypes = [torch.float32, fastest_dtype(device), *[torch.float16] * (device.type == "cuda")]
    peers = {dtype: SentenceTransformer(name, device=str(device)).to(dtype) for dtype in dtypes}
    for title, texts in inputs.items():
        entrants = {
            "SentenceEncoder": partial(ours.encode, texts),
            "SentenceEncoder, float32": partial(ours_float32.encode, texts),
            "encode at its defaults": partial(peers[torch.float32].encode, texts),
        }
        for dtype, peer in peers.items():
            for size in batch_sizes:
                entrants[f"encode, {dtype}, batches of {size}"] = partial(
                    peer.encode, texts, batch_size=size
                )
        exact = np.asarray(peers[torch.float32].encode(texts))
        cosine = (normalize(ours.encode(texts)) * normalize(exact)).sum(1).min()
        show_times(f"Embedding {title}; least cosine to float32 {cosine:.5f}", race(entrants))
