"""Rules, from the files that people have."""

from pathlib import Path

from minexp import RuleSet
from undershare.forms.jrip import read_jrip

RULES = "rules.yaml"


def rules_path(path: Path) -> Path:
    return path / RULES if path.is_dir() else path


def read_rules(path: Path) -> RuleSet:
    """A rule file, a DMN model, the folder that train.py wrote, or JRip's output as .txt."""
    return read_jrip(path) if path.suffix.lower() == ".txt" else RuleSet.load(rules_path(path))
