"""One random table gives the same predictions in every container and every kind of file."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import rockelm
from rockelm._cli import main

pl, pa = pytest.importorskip("polars"), pytest.importorskip("pyarrow")
pytest.importorskip("openpyxl")
ROWS = 90


def random_table(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=ROWS)

    def telling(values):
        """Draw from one half of the values for each class, mostly."""
        half = len(values) // 2
        return np.array(values)[rng.integers(half, size=ROWS) + half * (y ^ (rng.random(ROWS) < 0.2))]

    words = [f"w{k}" for k in range(20)]
    X = pd.DataFrame(
        {
            "amount": (rng.normal(size=ROWS) + y).round(3),
            "count": pd.array(telling(range(8)), dtype="Int64"),
            "flag": pd.array(telling([False, True]), dtype="boolean"),
            "town": telling(["None", "São Paulo", 'a, "b"', "NA"]),
            "grade": pd.Categorical(telling(list("abcd"))),
            "day": telling(pd.date_range("2023-01-01", periods=400, freq="25h")),
            "years": telling(["<1", *map(str, range(1, 15)), "never"]),
            "note": [" ".join(row) for row in zip(*(telling(words) for _ in range(7)), strict=True)],
        }
    )
    return X.mask(rng.random(X.shape) < 0.1).iloc[:, rng.permutation(X.shape[1])], np.array(["no", "yes"])[y]


@pytest.mark.filterwarnings("ignore:Column")
@pytest.mark.parametrize("seed", range(2))
def test_every_form_of_a_table_gives_the_same_predictions(seed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    X, y = random_table(seed)
    model = rockelm.RobustELMClassifier(random_state=0).fit(X, y)
    expected = model.predict_proba(X)[:, 1]
    assert np.ptp(expected) > 0.5
    for other in (pl.from_pandas(X), pa.Table.from_pandas(X)):
        for fitted in (model, rockelm.RobustELMClassifier(random_state=0).fit(other, y)):
            assert_allclose(fitted.predict_proba(other)[:, 1], expected, atol=1e-9)

    rockelm.save(model, "python.model")
    table = X.assign(y=y)
    for name, write in {
        "t.csv": table.to_csv,
        "t.parquet": table.to_parquet,
        "t.xlsx": table.to_excel,
    }.items():
        write(name, index=False)
        assert main(["fit", name, "--target", "y", "-o", "file.model"]) == 0
        for saved in ("python.model", "file.model"):
            assert main(["predict", saved, name, "-o", "out.csv"]) == 0
            assert_allclose(pd.read_csv("out.csv")["p_yes"], expected, atol=1e-4)
