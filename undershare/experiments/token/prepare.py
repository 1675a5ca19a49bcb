"""Sections 3.2 and 3.3: filter posts, merge their raters' answers and measure agreement."""

from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from omegaconf import DictConfig

from token_mtl.baselines import fleiss_kappa, is_repost, links_outside, majority
from undershare.config import checked
from undershare.errors import InputError
from undershare.experiments.token.common import publish, read_rows
from undershare.tables import write_table

_RESULTS = "posts.jsonl", "agreement.csv", "dropped.csv"


@dataclass
class Filters:
    drop_reposts: bool
    drop_outside_links: bool
    min_characters: int


def prepare(config: DictConfig, output: Path) -> pd.DataFrame:
    """The file has a row for each rater of each post. Rows with the same text are one post."""
    filters = checked(Filters, config.experiment)
    rows = read_rows(config, output, *_RESULTS)
    if not rows.is_text:
        raise InputError(rows.path, "preparation is for posts, and this file has no text")
    posts = rows.inputs.assign(id=rows.ids).groupby("text", sort=False).first()
    by_post = rows.labels.groupby(rows.inputs["text"], sort=False)
    yes, answers = by_post.sum(), by_post.count()
    agreed = majority(yes, answers)

    texts = posts.index.to_series()
    filtered = pd.DataFrame(
        {
            "repost": texts.map(is_repost) & filters.drop_reposts,
            "outside link": texts.map(links_outside) & filters.drop_outside_links,
            "too short": texts.map(len) < filters.min_characters,
        }
    )
    # Agreement counts the posts that raters could not agree on, too.
    rated = ~filtered.any(axis=1)
    reasons = filtered.assign(**{"no label has a majority": ~agreed.any(axis=1)})
    kept = ~reasons.any(axis=1)
    table = pd.DataFrame(
        {"posts": agreed[kept].sum(), "kappa": fleiss_kappa(yes[rated], answers[rated])}
    )
    marks = agreed.astype(int).astype(object).where(answers > 0, "?")
    prepared = posts.dropna(axis=1, how="all").join(marks)[kept]
    write_table(output / "posts.jsonl", prepared.reset_index())
    dropped = reasons[~kept].idxmax(axis=1).value_counts().reindex(reasons.columns, fill_value=0)
    publish(dropped.rename_axis("reason").to_frame("dropped"), output / "dropped.csv")
    publish(table.rename_axis("label"), output / "agreement.csv")
    if table["kappa"].notna().any():
        print(f"Mean Fleiss' kappa: {table['kappa'].mean():.2f}")
    print(f"Wrote {kept.sum():,} of {len(posts):,} posts to {output / 'posts.jsonl'}")
    return table
