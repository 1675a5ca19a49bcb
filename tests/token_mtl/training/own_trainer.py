"""A user's script: `python -m tests.token_mtl.training.own_trainer DEVICES FOLDER`."""

import sys
from pathlib import Path
from unittest.mock import patch

import torch
from pytorch_lightning import Trainer
from torch import nn
from torch.utils.data import DataLoader, TensorDataset

from tests.token_mtl.oracles import GROUPS, planted
from token_mtl import (
    AlternatingSolver,
    Detector,
    GradientSolver,
    ProcessGroup,
    SentenceEncoder,
    TextFeatures,
    TokenHead,
    TokenModule,
    TrainingRun,
)
from token_mtl.solver import fit as driver

X, Y = (torch.tensor(part).float() for part in planted(0, rows=152))
TRAIN, VALIDATION = TensorDataset(X[:101], Y[:101]), TensorDataset(X[101:], Y[101:])


def results(devices):
    """For each way to train, this process's probabilities and summary. The row counts are odd."""

    def fit(module, *loaders):
        quiet = {"logger": False, "enable_progress_bar": False, "enable_checkpointing": False}
        trainer = Trainer(max_epochs=-1, accelerator="cpu", devices=devices, **quiet)
        trainer.fit(module, *loaders)
        return module(X).detach(), module.summary()

    def fresh():
        return TokenModule(TokenHead(12, GROUPS))

    # With two processes, the second one's last batch is only a repeat.
    found = {"alternating": fit(start := fresh(), DataLoader(TRAIN, 10))}
    # One batch for each epoch, as the order of the rows is then of no account.
    module = start.continued(GradientSolver(epochs=5, lr=0.05))
    found["gradient"] = fit(module, DataLoader(TRAIN, 101), DataLoader(VALIDATION, 5))

    # Each process starts with weights of its own, until DDP hands out the first one's.
    torch.manual_seed(module.global_rank)
    solver = GradientSolver(epochs=3, network_lr=0.01, pull_back=0.3)
    module = TokenModule(TokenHead(12, GROUPS), solver, nn.Linear(12, 12))
    found["network"] = fit(module, DataLoader(TRAIN, 101), DataLoader(VALIDATION, 5))

    # Which of its own batches a sampler repeats can be told, but not where their rows stand.
    batches = DataLoader(list(DataLoader(TRAIN, 21)), None)
    given = AlternatingSolver(0.04, 0.02, 0.1)
    found["batched"] = fit(TokenModule(TokenHead(12, GROUPS), given), batches)

    with patch.object(driver, "worth_decomposing", return_value=False):
        found["matrix-free"] = fit(fresh(), DataLoader(TRAIN, 10))
    return found | detector_results()


def detector_results():
    """`Detector.fit` in the processes that are running, and how many texts this one embeds."""
    texts = [f"my {word} is {age}" for age in range(21) for word in ("cat", "boss", "car")]
    labels = [["pet"] * ("cat" in text) + ["work"] * ("boss" in text) for text in texts]
    run, encode = TrainingRun(processes=ProcessGroup.current()), SentenceEncoder.encode
    with patch.object(SentenceEncoder, "encode", autospec=True, side_effect=encode) as spy:
        detector = Detector.fit(
            texts, labels, features=TextFeatures(float32=True), device="cpu", run=run
        )
    probabilities = torch.tensor(detector.predict_proba(texts).to_numpy())
    embedded = sum(len(x) for (by, x), _ in spy.call_args_list if type(by) is SentenceEncoder)
    return {"detector": (probabilities, {}), "embedded": embedded}


if __name__ == "__main__":
    found = results(int(sys.argv[1]))
    torch.save(found, Path(sys.argv[2], f"{torch.distributed.get_rank()}.pt"))
    torch.distributed.barrier()
