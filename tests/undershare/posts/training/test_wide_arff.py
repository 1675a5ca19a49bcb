import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from tests.token_mtl.solver.test_wide_data import words
from token_mtl import Detector
from undershare.tables.arff import file as arff


def sparse_arff(X, Y):
    header = ["@relation 'words: -C 6'", *(f"@attribute y{q} {{0,1}}" for q in range(6))]
    header += ["@attribute zone {a,b}", "@attribute flipped {1,0}"]
    header += [f"@attribute w{column} numeric" for column in range(X.shape[1])]
    lines = []
    for row, labels in enumerate(Y):
        cells = [f"{q} 1" for q in np.flatnonzero(labels)] + ["6 b", "7 0"][: row % 3]
        own = slice(*X.indptr[row : row + 2])
        values = ["?" if row % 50 == 0 else f"{value:g}" for value in X.data[own]]
        cells += [f"{8 + at} {value}" for at, value in zip(X.indices[own], values, strict=True)]
        lines.append("{" + ",".join(cells) + "}")
    return "\n".join([*header, "@data", *lines])


def test_packed_features_give_the_model_that_columns_do(run, write, tmp_path, monkeypatch):
    X, Y = words(500, 100)
    train = write("a.arff", sparse_arff(X[:400], Y[:400]))
    test = write("b.arff", sparse_arff(X[400:], Y[400:]))
    settings = f"data.path={train}", f"data.test={test}", "data.ignore=[W7]", "solver.tol=1e-9"
    run("train", tmp_path / "columns", *settings)
    monkeypatch.setattr(arff, "MAX_COLUMNS", 10)
    run("train", tmp_path / "packed", *settings)
    assert len(Detector.load(tmp_path / "packed").features.packed) == 98
    found = (pd.read_csv(tmp_path / name / "predictions.csv") for name in ("columns", "packed"))
    assert_frame_equal(*found, atol=1e-3)


def test_a_file_too_wide_to_hold_densely_trains_and_evaluates(run, write, tmp_path):
    data = f"data.path={write('a.arff', sparse_arff(*words(6000, 50_000)))}"
    trained = run("train", tmp_path / "m", data)
    assert trained["macro_f1"] > 0.6
    scored = run("evaluate", tmp_path / "e", data, f"model.path={tmp_path}/m")
    assert scored["macro_f1"] == pytest.approx(trained["macro_f1"])
    rows = {"zone": "a", "flipped": 1, "sparse features": [{"w1": 2}, {}, {"unheard of": 1}]}
    found = Detector.load(tmp_path / "m").predict(pd.DataFrame(rows))
    assert [labels is None for labels in found] == [False, False, True]
