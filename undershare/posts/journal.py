"""What a long run has worked out so far, so that the next one need not do it again."""

import hashlib
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from undershare.outputs import write_bytes

_VERSION = 2


@dataclass
class Journal:
    """Arrays of numbers, each filed under a digest of the model and the input that gave it.

    A resumed run reads its input and writes its output from the start, and only takes the model's
    answers from here. So no row can be lost or repeated, and a changed input gets no stale answer.

    Attributes:
        recalled: How many answers came from an earlier run.
    """

    folder: Path
    recalled: int = 0

    def recall(
        self, question: bytes, compute: Callable[[], NDArray[np.float64]]
    ) -> NDArray[np.float64]:
        answer = self.look_up(question)
        if answer is None:
            answer = compute()
            self.keep(question, answer)
        return answer

    def look_up(self, question: bytes) -> NDArray[np.float64] | None:
        try:
            answer = np.asarray(np.load(self._entry(question), allow_pickle=False))
        except FileNotFoundError:
            return None
        self.recalled += 1
        return answer

    def keep(self, question: bytes, answer: NDArray[np.float64]) -> None:
        saved = io.BytesIO()
        np.save(saved, answer, allow_pickle=False)
        with suppress(FileNotFoundError):  # Another run with this output has just cleared up.
            write_bytes(self._entry(question), saved.getvalue())

    def _entry(self, question: bytes) -> Path:
        return self.folder / f"{_VERSION}-{hashlib.sha256(question).hexdigest()}.npy"


@contextmanager
def journal_for(output: Path) -> Iterator[Journal]:
    """A journal beside `output`, which goes once the block has run to its end."""
    journal = Journal(output.with_name(f"{output.name}.resume"))
    yield journal
    with suppress(OSError):  # Whatever else is in the folder is not ours to remove.
        for entry in journal.folder.glob(f"*-{'?' * 64}.npy"):
            entry.unlink(missing_ok=True)
        journal.folder.rmdir()
