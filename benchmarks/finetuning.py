"""Fine-tuning the encoder: its speed against Hugging Face's Trainer, and its accuracy."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pytorch_lightning
import torch
import transformers

from benchmarks import workloads
from benchmarks.accuracy import show_run
from benchmarks.harness import Setting, seconds, show_times
from token_mtl import GradientSolver, TextFeatures, TokenHead, TokenModule
from token_mtl.devices import fastest_dtype
from token_mtl.features.text import DEFAULT_ENCODER
from token_mtl.training.batches import SimilarLengths, batch_loader
from token_mtl.training.finetuning import TunableEncoder

_LABELS, _BATCH_SIZE = 28, 64


def epoch(setting: Setting) -> None:
    """From token ids to the end of one epoch on all layers. The labels do not affect the time."""
    on_card = setting.device.type == "cuda"
    posts = workloads.texts(setting.data, 43_410 if setting.full or on_card else 4000)
    Y = (np.random.default_rng(0).random((len(posts), _LABELS)) < 0.05).astype(np.float32)
    with TemporaryDirectory() as folder:
        name = DEFAULT_ENCODER if setting.data else workloads.random_minilm(Path(folder), posts)
        device, half = setting.device, fastest_dtype(setting.device) == torch.bfloat16
        times = {
            "TokenModule": _ours(name, posts, Y, device, half),
            "TokenModule, float32": _ours(name, posts, Y, device, half=False),
            "Trainer at its defaults": _trainer(name, posts, Y, device),
            "Trainer, same batch size and precision": _trainer(
                name, posts, Y, device, per_device_train_batch_size=_BATCH_SIZE, bf16=half
            ),
        }
    show_times(f"One epoch of fine-tuning on {len(posts):,} posts", times)


def goemotions(setting: Setting) -> None:
    show_run("GoEmotions test, fine-tuned", setting, "solver=gradient", "solver.finetune=all")


def _ours(name: str, posts: list[str], Y: np.ndarray, device: torch.device, half: bool) -> float:
    features = TextFeatures(encoder=name, device=device)
    X = features.fit_design(posts)
    network = TunableEncoder(features, "all")
    inputs = network.tokenise(posts, X)
    train, validation = (
        batch_loader(inputs, torch.tensor(Y), SimilarLengths(lengths, _BATCH_SIZE, 0))
        for lengths in (inputs.lengths(), inputs.lengths()[:_BATCH_SIZE])
    )
    solver = GradientSolver(epochs=1, beta=1e-4, gamma=1e-5, mu=1e-3, alpha=1e-3)
    module = TokenModule(TokenHead(X.width, [0] * _LABELS), solver, network)
    trainer = pytorch_lightning.Trainer(
        accelerator=device.type,
        devices=1,
        precision="bf16-mixed" if half else "32-true",
        max_epochs=-1,
        logger=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    return seconds(lambda: trainer.fit(module, train, validation))


def _trainer(
    name: str, posts: list[str], Y: np.ndarray, device: torch.device, **settings: Any
) -> float:
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=_LABELS, problem_type="multi_label_classification"
    )
    rows = [
        {**tokenizer(post, truncation=True), "labels": labels.tolist()}
        for post, labels in zip(posts, Y, strict=True)
    ]
    with TemporaryDirectory() as output:
        arguments = transformers.TrainingArguments(
            output,
            num_train_epochs=1,
            use_cpu=device.type == "cpu",
            save_strategy="no",
            disable_tqdm=True,
            **settings,
        )
        trainer = transformers.Trainer(
            model, arguments, train_dataset=rows, processing_class=tokenizer
        )
        return seconds(trainer.train)
