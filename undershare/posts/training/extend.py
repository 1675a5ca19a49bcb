"""`train.py task=extend`: a detector with more aspects, from a few examples of each."""

from dataclasses import dataclass
from pathlib import Path

from omegaconf import DictConfig

from token_mtl import MODEL_FILE, NEUTRAL, Detector, TrainingDataError
from undershare.config import checked
from undershare.errors import InputError, UsageError
from undershare.outputs import refuse_overwriting
from undershare.posts.labelled.reader import Layout, read_dataset


@dataclass(frozen=True)
class ExampleOptions(Layout):
    path: str | None = None
    time: bool = False
    taxonomy: str = "flat"


def train(config: DictConfig, output: Path) -> dict[str, int]:
    """Returns the number of examples of each new aspect."""
    options = checked(ExampleOptions, config.data)
    if not options.path:
        raise UsageError("data.path must name a table of example posts and their aspects")
    path = Path(options.path).expanduser()
    base = config.model.path and Path(str(config.model.path)).expanduser()
    refuse_overwriting([path, *([base, base / MODEL_FILE] if base else [])], [output / MODEL_FILE])
    rows = read_dataset(path, options)
    if not rows.is_text:
        raise InputError(path, "the examples must be text")

    texts, shown = rows.inputs["text"], rows.labels.drop(columns=NEUTRAL, errors="ignore")
    examples = {aspect: list(texts[shown[aspect] == 1]) for aspect in shown.columns}
    counterexamples = list(texts[(shown == 0).all(axis=1)])
    detector = Detector.load(config.model.path and str(config.model.path), config.device)
    try:
        extended = detector.extend(examples, counterexamples=counterexamples)
    except TrainingDataError as error:
        raise InputError(path, str(error)) from error
    extended.save(output)
    counts = {aspect: len(own) for aspect, own in examples.items()}
    for aspect, count in counts.items():
        print(f"Added {aspect}, from {count} examples")
    print(f"Saved the model in {output}")
    return counts
