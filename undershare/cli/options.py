"""The options that choose a detector and its guidelines, for the commands that use them."""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import token_mtl

if TYPE_CHECKING:
    from token_mtl import Detector, Guidelines


def add_detector_options(parser: ArgumentParser) -> None:
    parser.add_argument("--model", type=Path, metavar="FOLDER", help="a detector of your own")
    parser.add_argument("--device", help="cpu or cuda; by default a card if there is one")
    add_guideline_options(parser)
    parser.add_argument(
        "--agreement",
        type=float,
        metavar="SHARE",
        help="the share of people who must be willing to show a circle an aspect (default: 0.5)",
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
    return token_mtl.Detector.load(arguments.model, arguments.device)


def load_guidelines(arguments: Namespace, labels: Iterable[str] = ()) -> "Guidelines":
    """`labels` are those that the user's rows may name besides the 32 aspects."""
    published = token_mtl.Guidelines.published(arguments.culture, arguments.agreement)
    if arguments.guidelines is None:
        return published
    from undershare.posts.guidelines import read_shares  # noqa: PLC0415

    known = [*token_mtl.Taxonomy.load().labels, *labels]
    return published.override(read_shares(arguments.guidelines, known))
