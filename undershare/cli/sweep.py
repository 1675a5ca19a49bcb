"""The table that ends a `--multirun` sweep."""

import json
import time
from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig, OmegaConf

_MOST_SCORES_PRINTED = 8
_CLOCK_SLACK = 2  # seconds by which a file's time may be rounded down


class SweepSummary(Callback):
    """Writes and prints a row for each run: the settings that vary, and its `metrics.json`.

    It reads the runs' folders, as a launcher may have run them in other processes.
    """

    def on_multirun_start(self, config: DictConfig, **kwargs: Any) -> None:
        self._start = time.time() - _CLOCK_SLACK

    def on_multirun_end(self, config: DictConfig, **kwargs: Any) -> None:
        import pandas as pd  # noqa: PLC0415 (every command creates this callback, even --help)

        from undershare.console import printable  # noqa: PLC0415
        from undershare.tables import write_table  # noqa: PLC0415

        folder = Path(config.hydra.sweep.dir)
        runs = self._runs(folder)
        if not runs:
            return
        settings = pd.DataFrame(map(_overrides, runs))
        varying = settings.loc[:, settings.nunique(dropna=False) > 1]
        scores = pd.json_normalize(list(map(_metrics, runs))).select_dtypes("number")
        scores = scores.drop(columns=["version", *varying], errors="ignore")
        table = varying.join(scores)
        table.insert(0, "run", [str(run.relative_to(folder)) for run in runs])
        write_table(folder / "summary.csv", table)
        shown = ["run", *varying, *scores.select_dtypes("float").columns[:_MOST_SCORES_PRINTED]]
        text = table[shown].map(lambda x: f"{x:.3f}" if isinstance(x, float) else printable(str(x)))
        print(f"\n{text.to_string(index=False)}\nWrote {folder / 'summary.csv'}")

    def _runs(self, folder: Path) -> list[Path]:
        """This sweep's, and not those that an earlier one left in the same folder."""
        records = folder.rglob(".hydra/overrides.yaml")
        runs = [path.parents[1] for path in records if path.stat().st_mtime >= self._start]
        return sorted(runs, key=lambda run: (len(str(run)), run))


def _overrides(run: Path) -> dict[str, str]:
    given: Any = OmegaConf.to_container(OmegaConf.load(run / ".hydra" / "overrides.yaml"))
    pairs = (override.lstrip("+").partition("=") for override in given)
    return {name: value for name, _, value in pairs}


def _metrics(run: Path) -> dict[str, Any]:
    path = run / "metrics.json"
    metrics: dict[str, Any] = json.loads(path.read_bytes()) if path.is_file() else {}
    return metrics
