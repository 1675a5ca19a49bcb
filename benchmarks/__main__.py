"""Run the benchmarks, each side by side with its peers."""

import argparse
from pathlib import Path

import torch

from benchmarks import (
    accuracy,
    batch,
    detector,
    embedding,
    finetuning,
    identifiers,
    mtfl,
    own_aspects,
    scale,
    sensitive,
    serving,
    solver,
)
from benchmarks.harness import Setting
from token_mtl.devices import describe_device, pick_encoder_device

SPEED = {
    "fit": solver.one_fit,
    "round": solver.one_round,
    "grid": solver.paper_grid,
    "embedding": embedding.embedding,
    "whole-detector": embedding.whole_detector,
    "host": batch.host_work,
    "epoch": finetuning.epoch,
    "check": batch.one_post,
    "serve": serving.warm_checks,
    "identifiers": identifiers.removal,
    "file": batch.whole_file,
    "rows": batch.ten_times_the_rows,
    "wide": scale.wide,
    "labels": scale.many_labels,
    "training-rows": scale.more_rows,
    "processes": scale.two_processes,
}
NEEDING_DATA = {
    "goemotions": accuracy.goemotions,
    "ridge": accuracy.against_ridge,
    "folds": scale.matrix_free_folds,
    "mtfl": mtfl.mtfl_path,
    "finetuned": finetuning.goemotions,
    "apart": detector.written_apart,
    "probes": detector.probes,
    "languages": sensitive.by_language,
    "audit": sensitive.in_an_audit,
    "throughput": detector.throughput,
    "own-aspects": own_aspects.against_setfit,
    "sharing": own_aspects.sharing,
    "zero-shot": detector.zero_shot,
    "presidio": detector.presidio,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    every = SPEED | NEEDING_DATA
    parser.add_argument("--only", nargs="+", choices=every, help="by default, all that can run")
    parser.add_argument(
        "--device", help="cpu or cuda; mps for the encoder's benchmarks; by default a GPU"
    )
    parser.add_argument(
        "--data", type=Path, help="a folder that holds goemotions/, mulan/ and posts/"
    )
    parser.add_argument("--full", action="store_true", help="cut no slow peer's work short")
    arguments = parser.parse_args()
    names = arguments.only or (every if arguments.data else SPEED)
    if not arguments.data and (lacking := NEEDING_DATA.keys() & names):
        parser.error(f"{min(lacking)} needs --data")

    device = pick_encoder_device(arguments.device)
    print(
        f"{describe_device(device)}, {torch.get_num_threads()} threads, torch {torch.__version__}"
    )
    for name in names:
        every[name](Setting(device, arguments.data, arguments.full))


if __name__ == "__main__":
    main()
