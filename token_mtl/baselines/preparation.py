"""From collected posts and their raters' answers to ground truth (sections 3.2 and 3.3)."""

import re

import pandas as pd

_REPOST = re.compile(r"\s*RT\s*:?\s*@\w")
_LINK = re.compile(r"(?:https?://|\bwww\.)([\w.-]+)", re.IGNORECASE)
_SOCIAL_HOST = re.compile(
    r"(?:^|\.)(?:instagram\.com|instagr\.am|facebook\.com|fb\.me|twitter\.com|x\.com|tiktok\.com"
    r"|threads\.net|bsky\.app|swarmapp\.com|foursquare\.com|tumblr\.com)\.?$",
    re.IGNORECASE,
)


def is_repost(text: str) -> bool:
    return bool(_REPOST.match(text))


def links_outside(text: str) -> bool:
    """Whether it links anywhere but to a social network, where the author may have posted too."""
    return any(not _SOCIAL_HOST.search(host) for host in _LINK.findall(text))


def majority(yes: pd.DataFrame, answers: pd.DataFrame) -> pd.DataFrame:
    """Where more than half of the answers are yes. Both are counts, (posts, labels)."""
    return 2 * yes > answers


def fleiss_kappa(yes: pd.DataFrame, answers: pd.DataFrame) -> "pd.Series[float]":
    """For each label, over the posts with two or more answers. NaN if all answers are alike."""
    rated = answers >= 2
    yes, answers = yes.where(rated), answers.where(rated)
    no = answers - yes
    agreement = ((yes * (yes - 1) + no * (no - 1)) / (answers * (answers - 1))).mean()
    share = yes.sum() / answers.sum()
    chance = share**2 + (1 - share) ** 2
    return (agreement - chance) / (1 - chance)
