"""What users stored with the release opens whole, and gives the same results."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from asp_norms import Repository
from minexp import RuleSet, minimize
from token_mtl import Detector

EXPECTED = json.loads((Path(__file__).parent / "stored" / "expected.json").read_bytes())


@pytest.mark.parametrize("name", EXPECTED["models"])
def test_a_model_gives_the_same_probabilities_also_when_saved_again(stored, name):
    expected = EXPECTED["models"][name]
    rows = pd.DataFrame(EXPECTED["table"]) if name == "table-model" else EXPECTED["texts"]
    released = Detector.load(name, device="cpu")
    released.save("again")
    for detector in (released, Detector.load("again", device="cpu")):
        probabilities = detector.predict_proba(rows)
        assert list(probabilities) == expected["labels"]
        wanted = np.array(expected["probabilities"], float)
        np.testing.assert_allclose(probabilities, wanted, atol=1e-4)
        assert detector.predict(rows) == expected["predicted"]


def test_a_norm_repository_keeps_everything(stored):
    expected = EXPECTED["norms"]
    for _ in range(2):  # The second time, any migration has been done.
        repository = Repository("norms.db")
        norms = repository.norms()
        assert {name: sorted(own) for name, own in repository.groups().items()} == expected[
            "groups"
        ]
        assert repository.tags() == expected["tags"]
        assert sorted(repository.people()) == expected["people"]
        assert sorted(map(str, norms.rules)) == expected["rules"]
        assert list(map(str, norms.own_rules)) == expected["own_rules"]
        assert sorted(norms.blocked(["Carol"], {"day": "weekend"})) == expected["blocked"]
        for share, fields in zip(repository.history(), expected["history"], strict=True):
            assert sorted(map(list, share.conditions)) == fields["conditions"]
            for name in ("subjects", "shared_with", "hidden_from", "exceptions"):
                assert sorted(map(str, getattr(share, name))) == fields[name]


def test_a_rule_file_decides_and_minimises_the_same(stored):
    expected = EXPECTED["rules"]
    applications = pd.DataFrame(expected["applications"]).astype({"applied": "datetime64[s]"})
    released = RuleSet.load("rules.yaml")
    released.save("again.yaml")
    for rules in (released, RuleSet.load("again.yaml")):
        assert rules.decide(applications).to_dict("list") == expected["labels"]
        assert minimize(rules, applications).cost.tolist() == expected["cost"]
