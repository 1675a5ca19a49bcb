"""The options that choose a detector and its guidelines, for the commands that use them."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import token_mtl

if TYPE_CHECKING:
    from token_mtl import Detector, Guidelines


def add_detector_options(parser: ArgumentParser) -> None:
    add_model_options(parser)
    add_guideline_options(parser)
    parser.add_argument(
        "--agreement",
        type=float,
        metavar="FRACTION",
        help="the fraction of people who must be willing to show a circle an aspect (default: 0.5)",
    )


def add_model_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--model", metavar="FOLDER", help="a detector of your own, or its name on Hugging Face"
    )
    parser.add_argument("--device", help="cpu, cuda or mps; by default a GPU if there is one")
    parser.add_argument(
        "--threshold",
        type=_threshold,
        action="append",
        default=[],
        metavar="[ASPECT=]P",
        help="report an aspect, or all, only above this probability; can be repeated",
    )


def add_guideline_options(parser: ArgumentParser) -> None:
    parser.set_defaults(agreement=0.5)
    parser.add_argument(
        "--culture",
        type=str.lower,
        choices=("us", "asia"),
        help="whose survey to follow; by default the stricter of the two",
    )
    parser.add_argument(
        "--guidelines",
        type=Path,
        metavar="FILE",
        help="a table of your own rows or survey answers, which replace the published ones",
    )


def load_detector(arguments: Namespace) -> "Detector":
    detector = token_mtl.Detector.load(arguments.model, arguments.device)
    # A threshold for all goes first, so that it does not undo one for a single aspect.
    for aspect, threshold in sorted(arguments.threshold, key=lambda pair: bool(pair[0])):
        detector = detector.with_thresholds({aspect: threshold} if aspect else threshold)
    return detector


def load_guidelines(arguments: Namespace, labels: Iterable[str] = ()) -> "Guidelines":
    """`labels` are those that the user's rows may name besides the ready-made aspects."""
    published = token_mtl.Guidelines.published(arguments.culture, arguments.agreement)
    if arguments.guidelines is None:
        return published
    from undershare.posts.guidelines import read_shares  # noqa: PLC0415

    known = [*token_mtl.Taxonomy.extended().labels, *labels]
    return published.override(read_shares(arguments.guidelines, known))


def _threshold(option: str) -> tuple[str, float]:
    aspect, _, number = option.rpartition("=")
    try:
        return aspect, float(number)
    except ValueError:
        raise ArgumentTypeError("expected a probability, as in 0.8 or age=0.8") from None
