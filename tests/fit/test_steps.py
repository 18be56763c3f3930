"""For each step of the fit, a table on which the default estimator needs it."""

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline

from benchmarks.quality.steps import WITHOUT, without
from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._folds import rows as sampled
from rockelm._layers import relevance
from rockelm._learners.kernel_ridge import KernelCandidate
from samples import with_missing

NEW = 2000  # the last rows of each table, on which the error is measured


def named(codes):
    return pd.DataFrame(codes).map("v{}".format).add_prefix("c")


def narrow_spikes(rng):
    X = rng.random((1500 + NEW, 15))
    return X, (np.abs(X[:, 3] - 0.4) < 0.05) | (np.abs(X[:, 7] - 0.8) < 0.05)


def slanted_wave(rng, rows=600, columns=8):
    X = rng.normal(size=(rows + NEW, columns))
    return X, np.sin(X.sum(axis=1) / 2)


def stripes_on_a_log_scale(rng):
    z = rng.uniform(-3, 3, (250 + NEW, 2))
    return np.exp(4 * z), np.sin(2 * z[:, 0]) + np.sin(2 * z[:, 1]) > 0


def small_difference_of_like_columns(rng):
    z = rng.normal(size=(60 + NEW, 8))
    return z + 8 * rng.normal(size=(60 + NEW, 1)), z[:, :4].sum(axis=1) > z[:, 4:].sum(axis=1)


def sum_of_skewed_columns(rng):
    X = rng.exponential(size=(200 + NEW, 4))
    return X, X.sum(axis=1)


def useless_columns(rng):
    X = rng.normal(size=(290 + NEW, 20))
    return X, np.sin(2 * X[:, 0]) + X[:, 1]


def product_among_useless_columns(rng):
    X = rng.normal(size=(1400 + NEW, 16))
    return X, np.sin(X[:, 0] + X[:, 1]) * (X[:, 2] + X[:, 3])


def informative_absence(rng):
    X, absent = rng.normal(size=(250 + NEW, 3)), rng.random(250 + NEW) < 0.3
    return np.c_[X[:, :2], np.where(absent, np.nan, X[:, 2])], X[:, 0] + 2 * absent


def interacting_categories(rng):
    codes = rng.integers(40, size=(5100 + NEW, 10))
    return named(codes), rng.integers(2, size=(40, 40))[codes[:, 0], codes[:, 2]]


def product_codes(rng):
    code = rng.integers(300, size=2000 + NEW)
    return np.c_[code, rng.normal(size=len(code))], rng.integers(2, size=300)[code]


def flipped_labels(rng):
    y = rng.integers(3, size=200 + NEW)
    X, wrong = rng.normal(size=(len(y), 15)) + 4 * np.eye(3, 15)[y], rng.random(len(y)) < 0.35
    return X, np.r_[((y + wrong * rng.integers(1, 3, len(y))) % 3)[:-NEW], y[-NEW:]]


def swapped_values_on_steps(rng):
    X = rng.uniform(-2, 2, (1200 + NEW, 12))
    y = np.abs(X).sum(axis=1) + np.sign(X[:, :4]).sum(axis=1) / 2
    y[:240] = rng.permutation(y[:240])
    return X, y


def few_columns_among_hundreds(rng):
    X = rng.normal(size=(100 + NEW, 600))
    return X, X[:, :300:60] @ np.array([2, -1, 1, 1, -1]) + 0.3 * rng.normal(size=len(X))


def ratio_of_like_columns(rng):
    X = np.exp(rng.normal(size=(600 + NEW, 6)) + 3 * rng.normal(size=(600 + NEW, 1)))
    return X, X[:, 1] / X[:, 4] > 1.3


def rows_that_recur_in_part(rng):
    case = rng.integers(500, size=3000 + NEW)
    X = named(rng.integers(3, size=(500, 12))[case]).assign(x=rng.normal(size=len(case)))
    return X, rng.normal(size=500)[case] + np.r_[rng.normal(size=3000), np.zeros(NEW)]


def flipped_thresholds(rng):
    X = rng.random((5100 + NEW, 12))
    y = (X[:, :4] > [0.5, 0.6, 0.7, 0.8]).sum(axis=1).clip(0, 2)
    return X, np.r_[((y + (rng.random(len(y)) < 0.3) * rng.integers(1, 3, len(y))) % 3)[:-NEW], y[-NEW:]]


def slope_for_each_store(rng):
    store, x = rng.integers(40, size=2000 + NEW), rng.normal(size=2000 + NEW)
    return named(store).assign(x=x), rng.choice([-1, 1], 40)[store] * x + rng.normal(size=len(x)) / 10


def staircases(rng):
    X = rng.integers(12, size=(400 + NEW, 6))
    return X, rng.normal(size=(12, 6))[X, range(6)].sum(axis=1) + rng.normal(size=len(X)) / 10


def noisy_steps(rng):
    X = rng.normal(size=(600 + NEW, 10))
    y = np.sign(X[:, :5]).sum(axis=1)
    return X, y + np.r_[rng.normal(size=600), np.zeros(NEW)]


def noise_that_follows_a_column(rng):
    X = rng.normal(size=(1000 + NEW, 3))
    return X, X[:, 0] + np.where(X[:, 1] > 0, 1, 0.1) * rng.normal(size=len(X))


def error(model, X, y):
    predicted = model.fit(X[:-NEW], y[:-NEW]).predict(X[-NEW:])
    return (
        np.sqrt(np.mean((predicted - y[-NEW:]) ** 2)) if y.dtype == float else np.mean(predicted != y[-NEW:])
    )


def probability_error(model, X, y):
    """Seven in ten labels are right, everywhere."""
    return np.mean(np.abs(model.fit(X[:-NEW], y[:-NEW]).predict_proba(X[-NEW:])[range(NEW), y[-NEW:]] - 0.7))


def interval_width(model, X, y):
    return np.median(
        np.ptp(model.fit(X[:-NEW], y[:-NEW]).predict_interval(X[-NEW:][X[-NEW:, 1] < 0]), axis=1)
    )


# The table, and an error that the default stays under only by this step.
NEEDS = {
    "boosted trees": (narrow_spikes, 0.05),
    "the ELMs": (slanted_wave, 0.25),
    "the kernel on ranks": (stripes_on_a_log_scale, 0.16),
    "the whitened kernel": (small_difference_of_like_columns, 0.135),
    "the linear model": (sum_of_skewed_columns, 0.02),
    "the sparse linear model": (few_columns_among_hundreds, 0.6),
    "formulas": (ratio_of_like_columns, 0.03),
    "crosses": (rows_that_recur_in_part, 0.52),
    "the trees' bounded loss": (flipped_thresholds, 0.057),
    "sets of common levels": (slope_for_each_store, 0.2),
    "the refit of the leaves": (staircases, 0.32),
    "the trees without formulas": (noisy_steps, 0.49),
    "column relevance": (useless_columns, 0.35),
    "the second fit for relevance": (product_among_useless_columns, 0.28),
    "missing indicators": (informative_absence, 0.1),
    "pairs of categories": (interacting_categories, 0.035),
    "numeric codes": (product_codes, 0.05),
    "the refit on trusted rows": (flipped_labels, 0.145),
    "the pilot fit": (swapped_values_on_steps, 0.412),
    "the model of the spread": (noise_that_follows_a_column, 0.8),
}


MEASURES = {"the model of the spread": interval_width, "the trees' bounded loss": probability_error}
# Generated features also learn these small, clean tables, though not all the real ones that need the step.
MENDED_BY_GENERATION = {"the ELMs", "the second fit for relevance", "pairs of categories", "numeric codes"}


@pytest.mark.parametrize("step", WITHOUT)
def test_a_step_of_the_plan_is_needed(step):
    table, bound = NEEDS[step]
    X, y = table(np.random.default_rng(0))
    base = RobustELMRegressor if y.dtype == float else RobustELMClassifier
    measure = MEASURES.get(step, error)
    parameters = {"random_state": 0, "effort": "low" if step in MENDED_BY_GENERATION else "medium"}
    assert measure(base(**parameters), X, y) < bound < measure(without(step, base, **parameters), X, y)


def test_relevance_needs_directions_as_well_as_columns(monkeypatch):
    X, y = slanted_wave(np.random.default_rng(0))
    model = RobustELMRegressor(effort="low", random_state=0)
    usual = error(model, X, y)
    monkeypatch.setattr(relevance, "_DIAGONAL_SHARE", 1)
    assert usual < 0.8 * error(model, X, y)


def test_correlated_columns_need_more_than_medians_for_their_missing_values():
    rng = np.random.default_rng(0)
    z = rng.normal(size=(200 + NEW, 1))
    X, model = with_missing(z + 0.1 * rng.normal(size=(len(z), 6)), 0.4), RobustELMRegressor(random_state=0)
    assert error(model, X, z[:, 0]) < 0.7 * error(
        make_pipeline(SimpleImputer(strategy="median"), model), X, z[:, 0]
    )


def test_a_kernel_needs_the_rows_beyond_the_sample(monkeypatch):
    monkeypatch.setattr(sampled, "SAMPLE_ROWS", 300)
    X, y = slanted_wave(np.random.default_rng(0), 6000, 4)
    y[:-NEW] += np.random.default_rng(1).normal(size=6000) / 2
    model = RobustELMRegressor(hidden="rbf", n_hidden=100, random_state=0)
    usual = error(model, X, y)
    monkeypatch.setattr(KernelCandidate, "refined", lambda self, _: self)
    assert usual < 0.7 * error(model, X, y)
