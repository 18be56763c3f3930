import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning

from rockelm._audit import noise_models
from rockelm._audit.audit import LIKELY, verdicts_of
from rockelm._audit.classes import fit_label_noise
from rockelm._common import runtime

CHANNELS = {
    "none": np.eye(3),
    "uniform": 0.7 * np.eye(3) + 0.1,
    "next class": 0.8 * np.eye(3) + 0.2 * np.roll(np.eye(3), 1, axis=1),
    "a pair": np.array([[0.7, 0.3, 0], [0.3, 0.7, 0], [0, 0, 1]]),
    "one-sided": np.array([[1, 0], [0.25, 0.75]]),
}


def judged(noise, probabilities, labels):
    quality, rivals = noise.judge(probabilities, labels)
    verdicts = verdicts_of(quality, noise.likely_below, noise.possible_below)
    return quality, np.where(verdicts, rivals, labels), verdicts


def draw(probabilities, rng):
    return (rng.random((len(probabilities), 1)) > probabilities.cumsum(axis=1)[:, :-1]).sum(axis=1)


def gaussian_classes(matrix, n=4000, gap=4.0, shares=None, seed=0):
    """Return the exact probabilities of the recorded labels, those labels, and the true classes."""
    rng, n_classes = np.random.default_rng(seed), len(matrix)
    shares = np.full(n_classes, 1 / n_classes) if shares is None else np.array(shares)
    truth = rng.choice(n_classes, n, p=shares)
    X = rng.normal(size=(n, n_classes)) + gap * np.eye(n_classes)[truth]
    return softmax(gap * X + np.log(shares), axis=1) @ matrix, draw(matrix[truth], rng), truth


def fit(probabilities, labels):
    return fit_label_noise(probabilities, labels, np.ones(len(labels)))


@pytest.mark.parametrize("kind", CHANNELS)
def test_the_matrix_the_rate_and_the_list_match_the_errors_made(kind):
    probabilities, labels, truth = gaussian_classes(CHANNELS[kind])
    noise, wrong = fit(probabilities, labels), labels != truth
    quality, suggested, verdicts = judged(noise, probabilities, labels)
    assert noise.can_judge
    assert_allclose(noise.matrix, CHANNELS[kind], atol=0.08)
    assert noise.rate == pytest.approx(wrong.mean(), rel=1 / 3, abs=0.005)
    assert noise.rate == pytest.approx(1 - quality.mean(), abs=0.01)
    assert np.mean((verdicts > 0) != wrong) < 0.01
    assert np.mean(suggested == truth) > 0.99
    assert np.sum(~wrong[verdicts == LIKELY]) <= 10


def test_a_noise_models_posterior_follows_bayes_rule():
    probabilities, labels, _ = gaussian_classes(CHANNELS["next class"], n=300, gap=2)
    model = fit(probabilities, labels).confusion
    joint = model.scales * probabilities**model.sharpness * model.flips[:, 1]
    posterior = model.posterior(probabilities, np.full(300, 1))
    assert_allclose(posterior, joint / joint.sum(axis=1, keepdims=True), atol=1e-3)


def test_uniform_flips_are_found_beside_a_rare_class():
    flips = np.array([[0.8, 0.2], [0.2, 0.8]])
    probabilities, labels, truth = gaussian_classes(flips, shares=[0.95, 0.05])
    noise = fit(probabilities, labels)
    assert noise.rate == pytest.approx(0.2, abs=0.03)
    assert np.mean((judged(noise, probabilities, labels)[2] > 0) != (labels != truth)) < 0.01


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("shares", [[0.5, 0.5], [0.97, 0.03], [0.6, 0.3, 0.1]])
def test_nothing_is_listed_where_the_columns_say_nothing(shares, seed):
    rng = np.random.default_rng(seed)
    labels = rng.choice(len(shares), 1000, p=shares)
    probabilities = softmax(np.log(shares) + 0.2 * rng.normal(size=(1000, len(shares))), axis=1)
    noise = fit(probabilities, labels)
    assert not noise.can_judge
    assert not judged(noise, probabilities, labels)[2].any()
    assert noise.rate < 0.01


@pytest.mark.parametrize("rare", [0.01, 0.05, 0.15])
@pytest.mark.parametrize("gap", [0.5, 1, 1.5])
def test_a_rare_overlapping_class_is_not_taken_for_errors(gap, rare):
    probabilities, labels, _ = gaussian_classes(np.eye(2), gap=gap, shares=[1 - rare, rare])
    verdicts = judged(fit(probabilities, labels), probabilities, labels)[2]
    assert np.mean(verdicts[labels == 1] > 0) < 0.4
    assert np.mean(verdicts == LIKELY) < 0.03


@pytest.mark.parametrize("n_classes", [2, 3])
def test_overlap_is_not_counted_in_the_rate(n_classes):
    probabilities, labels, _ = gaussian_classes(np.eye(n_classes), gap=0.8)
    noise = fit(probabilities, labels)
    assert np.mean(probabilities.argmax(axis=1) != labels) > 0.25
    assert noise.rate < 0.08
    assert noise.matrix.diagonal().min() > 0.9


def test_offsets_undo_one_sided_errors_and_leave_other_predictions_alone():
    probabilities, labels, truth = gaussian_classes(np.array([[1, 0], [0.3, 0.7]]), n=8000, gap=2.5)
    corrected = np.log(probabilities) + fit(probabilities, labels).offsets
    assert np.sum(corrected.argmax(axis=1) != truth) < 0.92 * np.sum(probabilities.argmax(axis=1) != truth)
    assert np.ptp(fit(*gaussian_classes(CHANNELS["uniform"])[:2]).offsets) < 0.1
    assert np.ptp(fit(*gaussian_classes(np.eye(2), gap=1.2, shares=[0.8, 0.2])[:2]).offsets) < 0.001


def test_a_class_that_the_columns_cannot_find_is_spared_while_others_are_judged():
    probabilities, labels, truth = gaussian_classes(np.array([[0.9, 0.1], [0.1, 0.9]]))
    probabilities = np.column_stack([0.999 * probabilities, np.full(4000, 0.001)])
    labels[:4] = 2
    verdicts = judged(fit(probabilities, labels), probabilities, labels)[2]
    assert not verdicts[:4].any()
    assert np.mean((verdicts > 0) != (labels != truth)) < 0.01


def test_weights_count_as_copies_and_order_does_not_matter():
    probabilities, labels, _ = gaussian_classes(CHANNELS["uniform"], n=300, gap=2)
    rng = np.random.default_rng(0)
    counts = rng.integers(0, 3, 300)
    copies = rng.permutation(np.repeat(np.arange(300), counts))
    weighted = fit_label_noise(probabilities, labels, counts.astype(float))
    repeated = fit(probabilities[copies], labels[copies])
    assert_allclose(weighted.posterior(probabilities, labels), repeated.posterior(probabilities, labels))
    assert weighted.rate == pytest.approx(repeated.rate)


@pytest.mark.parametrize("seed", range(40))
def test_any_small_input_gives_probabilities(seed):
    rng = np.random.default_rng(seed)
    n, n_classes = rng.integers(2, 30), rng.integers(2, 9)
    probabilities = softmax(rng.choice([0, 1, 1000]) * rng.normal(size=(n, n_classes)), axis=1)
    labels = draw(probabilities, rng) if seed % 2 else rng.integers(n_classes, size=n)
    noise = fit_label_noise(probabilities, labels, rng.dirichlet(np.ones(n)) * n)
    for table in (noise.matrix, noise.posterior(probabilities, labels)):
        assert table.min() >= 0
        assert_allclose(table.sum(axis=1), 1)
    _, suggested, verdicts = judged(noise, probabilities, labels)
    assert_array_equal(suggested != labels, verdicts > 0)
    assert noise.can_judge or not verdicts.any()
    assert 0 <= noise.rate < 1


def test_rows_are_judged_alike_in_blocks(monkeypatch):
    probabilities, labels, _ = gaussian_classes(CHANNELS["uniform"], n=100)
    noise = fit(probabilities, labels)
    whole = judged(noise, probabilities, labels)
    monkeypatch.setattr(runtime, "_RUN_CELLS", 21)
    assert_allclose(judged(noise, probabilities, labels), whole)


def test_a_fit_that_runs_out_of_steps_says_so(monkeypatch):
    monkeypatch.setattr(noise_models, "_MAX_STEPS", 2)
    with pytest.warns(ConvergenceWarning, match="had not settled"):
        fit(*gaussian_classes(CHANNELS["uniform"], n=200)[:2])
