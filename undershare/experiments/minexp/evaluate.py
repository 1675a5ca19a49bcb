"""`evaluate.py task=minexp`: how much less is exposed, and how soon (section 5)."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd
from omegaconf import DictConfig

from minexp import RuleSet, iloss, learn_rules, minimal_distortion
from undershare.config import checked
from undershare.console import printable
from undershare.errors import UsageError
from undershare.experiments.minexp.measures import measure
from undershare.experiments.minexp.plots import gain_against_time
from undershare.experiments.minexp.social import social_applications, social_rules
from undershare.forms.applications import ApplicationReader
from undershare.forms.rule_files import read_rules, rules_path
from undershare.forms.training_data import RuleDataOptions
from undershare.outputs import refuse_overwriting, write_json
from undershare.tables import write_table

_RESULTS = "metrics.json", "applications.csv", "curves.csv", "gain.png"

_Case = tuple[RuleSet, pd.DataFrame]


@dataclass
class _Social:
    scale: int
    mean_length: float
    p: float
    rows: int


@dataclass
class _Solver:
    name: str
    reductions: bool
    time_limit: float | None
    jobs: int
    draws: list[int]


@dataclass
class _Scoring:
    measure: str
    weights: dict[str, float]


def evaluate(config: DictConfig, output: Path) -> dict[str, Any]:
    data = checked(RuleDataOptions, config.data)
    source = None if config.model.path is None else Path(str(config.model.path)).expanduser()
    if source and source.is_dir() and output.exists() and source.samefile(output):
        raise UsageError("the results would overwrite the model's own; choose another output")
    inputs = [data.file] if data.path else []
    refuse_overwriting(
        inputs + ([rules_path(source)] if source else []), [output / x for x in _RESULTS]
    )
    if source:
        if data.path is None:
            raise UsageError("give data.path: the applications on which to measure these rules")
        rules = read_rules(source)
        reader = ApplicationReader(rules, data.cells(), rules.required)
        cases = {data.file.stem: (rules, pd.concat(map(reader.typed, reader.chunks(data.file))))}
    else:
        cases = (
            {data.file.stem: _learned(config, data)} if data.path else {"SOCIAL": _social(config)}
        )
    (metrics,) = _report(config, cases, output).values()
    write_json(output / "metrics.json", {"version": 1} | metrics)
    return metrics


def paper(config: DictConfig, output: Path) -> dict[str, Any]:
    """All three data sets. `data.path` is a folder with MULAN's ENRON and MEDICAL."""
    if config.data.path is None:
        raise UsageError("give data.path: a folder with enron.arff, medical.arff and their .xml")
    files = {x.upper(): Path(str(config.data.path), f"{x}.arff") for x in ("enron", "medical")}
    cases = {name: _learned(config, RuleDataOptions(str(file))) for name, file in files.items()}
    metrics = _report(config, cases | {"SOCIAL": _social(config)}, output)
    write_json(output / "metrics.json", {"version": 1} | metrics)
    return metrics


def _learned(config: DictConfig, data: RuleDataOptions) -> _Case:
    """As in the paper, the rules come from the same rows: this measures exposure, not accuracy."""
    rows = data.read()
    return learn_rules(rows.X, rows.Y, config.model.transformation, seed=config.seed), rows.X


def _social(config: DictConfig) -> _Case:
    shape = checked(_Social, config.social)
    rules = social_rules(shape.scale, shape.mean_length, config.seed)
    return rules, social_applications(rules, shape.rows, shape.p, config.seed)


def _report(config: DictConfig, cases: dict[str, _Case], output: Path) -> dict[str, dict[str, Any]]:
    solver, scoring = checked(_Solver, config.solver), checked(_Scoring, config.scoring)
    options = {"solver": solver.name, "reductions": solver.reductions, "n_jobs": solver.jobs}
    options |= {"time_limit": solver.time_limit, "seed": config.seed}
    found = {
        name: measure(name, rules, X, solver.draws, costs=_costs(scoring, rules, X), **options)
        for name, (rules, X) in cases.items()
    }
    rows = pd.concat({name: x.applications for name, x in found.items()}, names=["data", "row"])
    curves = pd.concat(x.curves for x in found.values())
    write_table(output / "applications.csv", rows.reset_index())
    write_table(output / "curves.csv", curves)
    gain_against_time(curves, output / "gain.png")
    metrics = {name: x.metrics for name, x in found.items()}
    shown = pd.DataFrame(metrics, dtype=object).rename(columns=printable)
    print(shown.map(lambda x: f"{x:.1%}" if isinstance(x, float) else x).to_string())
    print(printable(f"Wrote {', '.join(_RESULTS)} in {output}"))
    return metrics


def _costs(scoring: _Scoring, rules: RuleSet, X: pd.DataFrame) -> dict[str, float]:
    match scoring.measure:
        case "costs":
            return scoring.weights
        case "iloss":
            return iloss(X.filter(list(rules.fields)), scoring.weights)
        case "distortion":
            return minimal_distortion(dict.fromkeys(rules.fields, 1) | scoring.weights)
    raise UsageError(f"scoring.measure is costs, iloss or distortion, not {scoring.measure!r}")
