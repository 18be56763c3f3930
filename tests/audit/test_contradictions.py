import io
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from rockelm._audit.audit import Audit
from rockelm._audit.contradictions import conflicts, contradicting_rows
from rockelm._audit.fingerprint import fingerprint as of_some_rows
from rockelm._robust import neighbours


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("step", [1, 7, 100])
def test_contradicting_rows_equal_a_plain_search(step, numeric, monkeypatch):
    rng = np.random.default_rng(step)
    dense, words = rng.normal(size=(40, 3)), rng.random((40, 5)) * (rng.random((40, 5)) < 0.4)
    given, suggested = rng.normal(size=(2, 40)) if numeric else rng.integers(9, size=(2, 40))
    audit = Audit(pd.RangeIndex(40), given, suggested, rng.random(40), rng.choice([0, 0, 0, 1, 2], 40))
    suspects = audit.suspects()

    class Plain(neighbours.Neighbours):
        def _points(self, rows):
            return [rows[:, :3], sparse.csr_array(rows[:, 3:])]

    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", step * len(suspects))
    predictor = SimpleNamespace(preprocessor=SimpleNamespace(n_columns=1))
    points = np.hstack([dense, words])
    found = contradicting_rows(audit, suspects, Plain(predictor, points, None), numeric=numeric)
    for suspect, rows in zip(suspects, found, strict=True):
        nearer = abs(given - suggested[suspect]) < abs(given - given[suspect])
        sides = nearer if numeric else given == suggested[suspect]
        by_distance = np.linalg.norm(points - points[suspect], axis=1).argsort()
        assert list(rows) == [row for row in by_distance if sides[row] and not audit.verdicts[row]][:3]


def test_conflicts_are_equal_rows_with_different_targets_worst_first():
    hashes = np.array([0, 1, 2, 0, 1, 2, 2, 3], np.uint64) + np.uint64(2**63)
    given, quality = np.array([0, 1, 0, 1, 1, 0, 1, 0]), np.array([0.5, 0, 1, 1, 0, 1, 0.2, 0])
    audit = Audit(pd.RangeIndex(8), given, given, quality, np.zeros(8))
    sets, count = conflicts(audit, hashes, None)
    assert ([list(rows) for rows in sets], count) == ([[2, 5, 6], [0, 3]], 2)
    assert (len(conflicts(audit, hashes, 1)[0]), conflicts(audit, hashes, 1)[1]) == (1, 2)
    assert conflicts(audit, np.arange(8, dtype=np.uint64), None) == ([], 0)


def fingerprint(table):
    return of_some_rows(table, table.shape[0])


def test_a_fingerprint_survives_a_change_of_form_but_not_of_rows():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {"a": rng.normal(size=900), "b": rng.integers(5, size=900), "c": ["x", "y", None] * 300}
    )
    frame.loc[0, "a"], frame.loc[899, "a"] = np.nan, 1e200
    known = fingerprint(frame)
    assert fingerprint(pd.read_csv(io.StringIO(frame.to_csv(index=False)))) == known
    assert fingerprint(frame.astype({"a": "Float64", "b": "Int8", "c": "category"})) == known
    assert fingerprint(frame[["a", "b"]].to_numpy()) == fingerprint(frame[["a", "b"]])
    for other in (
        frame[::-1],
        frame.assign(c="x"),
        frame.assign(b=frame["b"] + 1),
        frame.iloc[np.r_[0, 2, 1, 3:900]],
    ):
        assert fingerprint(other) != known
    rows = sparse.csr_array(np.eye(5))
    assert fingerprint(rows.astype(bool)) == fingerprint(rows) != fingerprint(rows[[1, 0, 2, 3, 4]])


def test_a_long_table_s_fingerprint_follows_every_row_and_their_order():
    rows = np.arange(3 * 2**14, dtype=float)[:, None]
    known = fingerprint(rows)
    with threadpool_limits(1):
        assert fingerprint(rows) == known
    first, second, third = np.split(rows, 3)
    assert fingerprint(np.vstack([second, first, third])) != known
    for changed in (0, 20_000, len(rows) - 1):
        assert fingerprint(np.where(rows == changed, -1, rows)) != known
