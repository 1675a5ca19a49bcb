"""The experiments' figures."""

import math
from collections.abc import Sequence
from io import BytesIO
from itertools import groupby
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from undershare.outputs import write_bytes

# A label with two dollar signs is no formula.
_plain_text = matplotlib.rc_context({"text.parse_math": False})


@_plain_text
def comparison(table: pd.DataFrame, path: Path) -> None:
    figure = Figure((10, 1.2 + 0.35 * len(table)), layout="constrained")
    for axes, metric in zip(figure.subplots(1, 3, sharey=True), ("S@1", "S@3", "S@5"), strict=True):
        axes.errorbar(table[metric], table.index, xerr=table[f"{metric} sd"], fmt="o", capsize=3)
        axes.set(title=metric, xlabel="%, mean and deviation over folds")
        axes.set_ylim(len(table) - 0.5, -0.5)
        axes.grid(alpha=0.3)
    _save(figure, path)


@_plain_text
def grid(table: pd.DataFrame, path: Path) -> None:
    """A heat map over beta and gamma for each mu."""
    panels = table.groupby("mu")
    figure, axes = _panels(len(panels), (3.1, 2.9))
    for ax, (mu, panel) in zip(axes, panels, strict=True):
        cells = panel.pivot_table("P@1", "beta", "gamma")
        image = ax.imshow(cells, origin="lower", vmin=table["P@1"].min(), vmax=table["P@1"].max())
        ax.set_xticks(range(cells.shape[1]), map("{:g}".format, cells.columns), rotation=90, size=7)
        ax.set_yticks(range(cells.shape[0]), map("{:g}".format, cells.index), size=7)
        ax.set(title=f"μ = {mu:g}", xlabel="γ", ylabel="β")
    figure.colorbar(image, ax=axes, label="P@1, %", shrink=0.6)
    _save(figure, path)


@_plain_text
def latent_features(S: pd.DataFrame, groups: Sequence[str], path: Path) -> None:
    """The rows of S that are in use, each scaled to its largest entry. Exact zeros are grey."""
    live = S[S.any(axis=1)]
    scaled = live.div(live.abs().max(axis=1), axis=0).where(live != 0)
    figure = Figure((3 + 0.22 * S.shape[1], 3.5 + 0.18 * len(live)), layout="constrained")
    axes = figure.subplots()
    colours = matplotlib.colormaps["RdBu_r"].with_extremes(bad="0.8")
    image = axes.imshow(
        scaled.reindex(live.index if len(live) else [0]), colours, vmin=-1, vmax=1, aspect="auto"
    )
    sizes = {group: len(list(members)) for group, members in groupby(groups)}
    ends = np.cumsum(list(sizes.values())) - 0.5
    axes.vlines(ends[:-1], *axes.get_ylim(), color="black")
    names = axes.secondary_xaxis("top")
    names.set_xticks(ends - np.array(list(sizes.values())) / 2, sizes, rotation=30, ha="left")
    axes.set_xticks(range(S.shape[1]), S.columns, rotation=90, size=8)
    axes.set_yticks(range(len(live)), live.index, size=7)
    axes.set_ylabel(f"latent feature ({len(live)} of {len(S)} in use)")
    figure.colorbar(image, label="weight over the row's largest; grey is 0")
    _save(figure, path)


@_plain_text
def hours(counts: pd.DataFrame, everything: "pd.Series[int]", path: Path) -> None:
    """Each label's fraction of posts by hour, over a line for all posts."""
    counts = counts.loc[:, counts.sum() > 0]
    figure, axes = _panels(max(1, counts.shape[1]), (3, 1.9))
    for ax, (label, column) in zip(axes, counts.items(), strict=False):
        ax.bar(column.index, 100 * column / column.sum())
        ax.plot(100 * everything / everything.sum(), color="black", linewidth=1)
        ax.set(title=f"{label} ({column.sum():,})", xticks=range(0, 24, 6))
    figure.supxlabel("hour; the line is all posts")
    figure.supylabel("% of posts")
    _save(figure, path)


def _panels(count: int, size: tuple[float, float]) -> tuple[Figure, list[Axes]]:
    columns = min(4, count)
    rows = math.ceil(count / columns)
    figure = Figure((size[0] * columns + 1, size[1] * rows + 0.5), layout="constrained")
    return figure, [figure.add_subplot(rows, columns, index + 1) for index in range(count)]


def _save(figure: Figure, path: Path) -> None:
    image = BytesIO()
    figure.savefig(image, format="png", dpi=120)
    write_bytes(path, image.getvalue())
