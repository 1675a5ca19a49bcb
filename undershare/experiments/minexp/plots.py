"""The paper's figures 4 to 11: exposure gain against time."""

from io import BytesIO
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator

from undershare.outputs import write_bytes


def gain_against_time(curves: pd.DataFrame, path: Path) -> None:
    """A row of panels for each data set, and a column for each kind of graph."""
    sets, kinds = list(curves["data"].unique()), list(curves["graphs"].unique())
    figure = Figure((4 * len(kinds), 0.3 + 2.9 * len(sets)), layout="constrained")
    grid = figure.subplots(len(sets), len(kinds), squeeze=False)
    for (name, kind), points in curves.groupby(["data", "graphs"]):
        axes = grid[sets.index(name), kinds.index(kind)]
        drawn, exact = (points[points["method"] == method] for method in ("RAND*", "exact"))
        axes.plot(1000 * drawn["seconds"], 100 * drawn["exp"], "o-", markersize=4, label="RAND*")
        axes.plot(1000 * exact["seconds"], 100 * exact["exp"], "D", color="C1", label="exact")
        axes.axhline(100 * exact["exp"].max(), color="C1", linewidth=0.8, linestyle=":")
        axes.set_title(f"{name}: {kind}", parse_math=False)
        axes.set(xscale="log", xlabel="ms for each graph", ylabel="EXP, %")
        axes.ticklabel_format(axis="y", useOffset=False)
        times = 1000 * points["seconds"]
        axes.set_xlim(times.min() / 2, times.max() * 2)
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
        axes.xaxis.set_major_formatter("{x:g}")
        axes.tick_params(axis="x", which="minor", labelbottom=False)
        axes.grid(alpha=0.3)
    grid[0, 0].legend(loc="lower right")
    image = BytesIO()
    figure.savefig(image, format="png", dpi=120)
    write_bytes(path, image.getvalue())
