"""The closing lines of the commands that go through a whole file of posts."""

from collections.abc import Mapping


def print_counts(counts: Mapping[str, int]) -> None:
    """A line for each count that is not 0."""
    for meaning, count in counts.items():
        if count:
            print(f"{count:>9,}  {meaning}")


def print_unread(files: Mapping[str, int]) -> None:
    if files:
        print("Files not read: " + "; ".join(f"{kind} ({n:,})" for kind, n in files.items()))
