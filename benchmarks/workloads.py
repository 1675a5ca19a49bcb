"""Seeded inputs that need no download, and readers of the public data sets."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers, processors
from transformers import BertConfig, BertModel, PreTrainedTokenizerFast

from token_mtl import Taxonomy, TextFeatures
from undershare.posts.labelled.dataset import Dataset
from undershare.posts.labelled.reader import Layout, read_dataset
from undershare.posts.labelled.splits import BUNDLED_POSTS

PAPER_ROWS, PAPER_FEATURES = 11_368, 470


class Arrays(NamedTuple):
    X: Any
    Y: np.ndarray
    groups: tuple[str, ...]


def paper_sized(rows: int = PAPER_ROWS, decay: float = 0.75) -> Arrays:
    """Features whose k-th eigenvalue is 1 / k^decay, and 32 rare labels in groups."""
    rng = np.random.default_rng(0)
    groups = Taxonomy.load().groups
    rotation = np.linalg.qr(rng.normal(size=(PAPER_FEATURES, PAPER_FEATURES))).Q
    spectrum = 1 / np.arange(1, PAPER_FEATURES + 1) ** decay
    X = rng.normal(size=(rows, PAPER_FEATURES)) * np.sqrt(spectrum) @ rotation
    shared = rng.normal(size=(PAPER_FEATURES, len(groups)))[:, pd.factorize(np.array(groups))[0]]
    signal = X @ (shared + rng.normal(size=shared.shape))
    noisy = signal / signal.std(0) + rng.normal(size=signal.shape)
    rates = rng.uniform(0.01, 0.1, len(groups))
    return Arrays(X, (noisy.argsort(0).argsort(0) >= (1 - rates) * rows).astype(int), groups)


def goemotions_sized(data: Path, rows: int) -> Arrays:
    """The first 470 default features; the 28 emotions, and four of Ekman's groups as labels."""
    train = read(data / "goemotions" / "train.tsv")
    X = TextFeatures(words=0).fit_transform(train.inputs[:rows])[:, :PAPER_FEATURES]
    Y, groups = label_matrix(train)[:rows], train.taxonomy.groups
    extra = ("anger", "joy", "sadness", "surprise")
    unions = [Y[:, np.array(groups) == group].any(1) for group in extra]
    return Arrays(X.toarray().astype(float), np.column_stack([Y, *unions]), groups + extra)


def read(path: Path) -> Dataset:
    return read_dataset(path, Layout())


def label_matrix(rows: Dataset) -> np.ndarray:
    return rows.labels[list(rows.taxonomy.labels)].to_numpy(int)


def texts(data: Path | None, count: int) -> list[str]:
    """GoEmotions' test comments, or without them the bundled posts, repeated."""
    posts = list(read(data / "goemotions" / "test.tsv" if data else BUNDLED_POSTS).inputs["text"])
    return [posts[i % len(posts)] for i in range(count)]


def distinct_texts(data: Path | None, count: int) -> list[str]:
    """Like `texts`, with a number added to each repeat, which an encoder could otherwise skip."""
    distinct: dict[str, None] = {}
    for number, text in enumerate(texts(data, count)):
        distinct[f"{text} {number}" if text in distinct else text] = None
    return list(distinct)


def random_minilm(folder: Path, posts: list[str]) -> str:
    """Save an encoder of all-MiniLM-L6-v2's shape with random weights, and a token per word."""
    split = pre_tokenizers.BertPreTokenizer()
    words = {word for post in posts for word, _ in split.pre_tokenize_str(post.lower())}
    vocabulary = {
        word: i for i, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", *sorted(words)])
    }
    tokenizer = Tokenizer(models.WordPiece(vocabulary, unk_token="[UNK]"))
    tokenizer.normalizer, tokenizer.pre_tokenizer = normalizers.BertNormalizer(), split
    tokenizer.post_processor = processors.BertProcessing(("[SEP]", 3), ("[CLS]", 2))
    PreTrainedTokenizerFast(
        tokenizer_object=tokenizer, pad_token="[PAD]", model_max_length=256
    ).save_pretrained(folder)
    shape = BertConfig(
        hidden_size=384, num_hidden_layers=6, num_attention_heads=12, intermediate_size=1536
    )
    BertModel(shape).save_pretrained(folder)
    SentenceTransformer(str(folder)).save(str(folder / "encoder"), create_model_card=False)
    return str(folder / "encoder")
