"""Figure 3: at which hours each aspect is posted."""

from pathlib import Path

import pandas as pd
from omegaconf import DictConfig

from undershare.errors import InputError
from undershare.experiments.token import plots
from undershare.experiments.token.common import read_rows
from undershare.tables import write_table


def aspects_by_hour(config: DictConfig, output: Path) -> pd.DataFrame:
    rows = read_rows(config, output, "hours.csv", "hours.png")
    if not rows.is_text or "hour" not in rows.inputs or rows.inputs["hour"].isna().all():
        raise InputError(rows.path, "no post has a time of day; name its column with data.time")
    hours = rows.inputs["hour"]
    labels = [label for label in rows.taxonomy.labels if label in rows.labels]
    counts = rows.labels[labels].groupby(hours).sum().reindex(range(24), fill_value=0).astype(int)
    write_table(output / "hours.csv", counts.rename_axis("hour").reset_index())
    plots.hours(counts, hours.value_counts().reindex(range(24), fill_value=0), output / "hours.png")
    print(f"Counted {hours.count():,} of {len(rows):,} posts; the rest have no time of day")
    print(f"Wrote hours.csv and hours.png in {output}")
    return counts
