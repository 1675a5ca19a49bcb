"""Encoders with random weights, small enough to build within a test."""

import torch
from sentence_transformers import SentenceTransformer
from sentence_transformers.sentence_transformer.modules import Pooling, Transformer
from transformers import AutoConfig, AutoModel, AutoTokenizer, XLMRobertaTokenizer

from token_mtl import SentenceEncoder
from token_mtl.features.text import DEFAULT_ENCODER

WIDTH = 16


def tiny_encoder(folder, kind="bert", pooling="mean", seed=0, **settings):
    """Save a sentence-transformers model of that architecture in the folder, and return it."""
    if kind == "xlm-roberta":
        pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", "▁the", "ing", *map(chr, range(33, 127))]
        tokenizer = XLMRobertaTokenizer([(piece, -1.0) for piece in pieces])
    else:
        tokenizer = AutoTokenizer.from_pretrained(SentenceEncoder(DEFAULT_ENCODER).folder)
    shape = {"hidden_size": WIDTH, "num_hidden_layers": 2, "num_attention_heads": 2}
    shape |= {"intermediate_size": 32, "hidden_dim": 32, "initializer_range": 0.3}
    config = AutoConfig.for_model(
        kind, vocab_size=len(tokenizer), max_position_embeddings=204, **shape
    )
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        AutoModel.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    modules = [
        Transformer(str(folder), max_seq_length=202),
        Pooling(WIDTH, pooling, include_prompt=False),
    ]
    model = SentenceTransformer(modules=modules, device="cpu", **settings)
    model.save(str(folder), create_model_card=False)
    return model
