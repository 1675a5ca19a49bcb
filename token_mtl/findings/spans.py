"""Places in a text, as `(start, end)`."""

from collections.abc import Callable, Iterable

from token_mtl.findings.result import Span


def merged(spans: Iterable[Span]) -> tuple[Span, ...]:
    """In order, with those that overlap or touch joined."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        else:
            joined.append((start, end))
    return tuple(joined)


def replaced(text: str, spans: Iterable[Span], replacement: Callable[[str], str]) -> str:
    """The text, with what stands in each place passed through `replacement`."""
    parts, position = [], 0
    for start, end in merged(spans):
        parts += [text[position:start], replacement(text[start:end])]
        position = end
    return "".join([*parts, text[position:]])
