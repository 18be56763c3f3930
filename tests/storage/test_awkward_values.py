"""A model that saves also loads."""

from datetime import timedelta, timezone

import numpy as np
import pandas as pd
import pytest
from dateutil import tz
from numpy.testing import assert_array_equal

import rockelm
from estimators import make
from samples import blobs


def reopened(model, folder):
    rockelm.save(model, folder / "model", audit=True)
    return rockelm.load(folder / "model")


@pytest.mark.parametrize(
    "zone",
    [
        "dateutil/Europe/Berlin",
        tz.tzutc(),
        tz.tzoffset("IST", 19_800),
        tz.tzlocal(),
        timezone(timedelta(hours=-3), "BRT"),
    ],
    ids=["dateutil", "utc", "offset", "local", "named offset"],
)
def test_an_index_keeps_its_moments_in_any_zone(zone, tmp_path):
    X, y = blobs(flipped=0.1)
    index = pd.date_range("2024-03-01", periods=len(y), tz="UTC").tz_convert(zone)
    model = make("RobustELMClassifier").fit(pd.DataFrame(X, index), y)
    expected, found = model.label_issues().index, reopened(model, tmp_path).label_issues().index
    assert len(expected) > 0
    assert found.tz_convert("UTC").equals(expected.tz_convert("UTC"))


def test_half_an_emoji_stays_a_level(tmp_path):
    X, y = blobs(gap=0)
    X = pd.DataFrame(
        {"x": X[:, 0], "mood": pd.Series(np.array(["sad", "glad \ud83d"], object)[y], dtype=object)}
    )
    assert_array_equal(reopened(make("RobustELMClassifier").fit(X, y), tmp_path).predict(X), y)
