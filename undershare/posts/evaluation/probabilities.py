"""Each chunk's probabilities: recalled from a stopped run, or predicted by one of the processes."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from boltons.iterutils import chunked_iter
from numpy.typing import NDArray

from token_mtl import Detector, ProcessGroup, predict_chunks
from undershare.posts.evaluation.rows import Chunk
from undershare.posts.journal import Journal

Probabilities = list[NDArray[np.float64]]  # (rows, labels) for each model


@dataclass(frozen=True)
class _Round:
    """As many chunks as there are processes, and this process's part in them.

    Attributes:
        questions: What the journal files its own chunk under, for each model; none if it has none.
        recalled: That chunk's probabilities, if the journal had them.
        to_predict: That chunk's inputs, or no rows if there is nothing to predict.
    """

    chunks: list[Chunk]
    questions: list[bytes]
    recalled: Probabilities | None
    to_predict: pd.DataFrame


def with_probabilities(
    chunks: Iterable[Chunk],
    detectors: Sequence[Detector],
    journal: Journal,
    processes: ProcessGroup,
    workers: int,
) -> Iterator[tuple[Chunk, Probabilities]]:
    """Every process gets all chunks in order, having predicted only every `size`th itself."""
    started: deque[_Round] = deque()  # `predict_chunks` reads a few rounds ahead.

    def inputs() -> Iterator[pd.DataFrame]:
        for each in _rounds(chunks, detectors, journal, processes):
            started.append(each)
            yield each.to_predict

    for frames in predict_chunks(detectors, inputs(), workers):
        each = started.popleft()
        own = each.recalled
        if own is None:
            own = [frame.to_numpy() for frame in frames]
            for question, probabilities in zip(each.questions, own, strict=True):
                journal.keep(question, probabilities)
        yield from zip(each.chunks, processes.gather(own), strict=False)


def _rounds(
    chunks: Iterable[Chunk],
    detectors: Sequence[Detector],
    journal: Journal,
    processes: ProcessGroup,
) -> Iterator[_Round]:
    models = [detector.fingerprint().encode() for detector in detectors]
    for number, group in enumerate(chunked_iter(chunks, processes.size)):
        no_rows = group[0].rows.inputs[:0]
        if processes.rank >= len(group):
            yield _Round(group, [], [], no_rows)
            continue
        inputs = group[processes.rank].rows.inputs
        hashes = pd.util.hash_pandas_object(inputs, index=False, categorize=False)
        # The position keeps two processes with equal chunks from writing the same entry.
        position = number * processes.size + processes.rank
        questions = [model + position.to_bytes(8) + hashes.to_numpy().tobytes() for model in models]
        answers = [answer for x in questions if (answer := journal.look_up(x)) is not None]
        if len(answers) == len(models):
            yield _Round(group, questions, answers, no_rows)
        else:
            yield _Round(group, questions, None, inputs)
