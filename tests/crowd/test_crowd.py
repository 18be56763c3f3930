"""Labels from several annotators."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import clone

import rockelm
from rockelm._crowd.annotators import Annotators
from rockelm._crowd.votes import Votes
from samples import blobs

NAMES, ACCURACIES = np.array(["ash", "birch", "cedar"], object), {"a": 0.9, "b": 0.75, "c": 0.6, "d": 0.45}


def crowd(**parameters):
    return rockelm.CrowdClassifier(random_state=0, effort="low", **parameters)


def voted(rows=600, share=0.6):
    """Annotator "c" only ever mistakes ash for birch."""
    (X, truth), rng, votes = blobs(rows, classes=3, gap=2), np.random.default_rng(1), {}
    for name, accuracy in ACCURACIES.items():
        labels = (truth + (rng.random(rows) > accuracy) * rng.integers(1, 3, rows)) % 3
        votes[name] = np.where(
            rng.random(rows) < share, NAMES[np.maximum(truth, 1) if name == "c" else labels], None
        )
    return pd.DataFrame(X).add_prefix("x"), pd.DataFrame(votes), NAMES[truth]


def long(votes):
    return votes.rename_axis(index="row", columns="annotator").stack().dropna().rename("label").reset_index()


@pytest.fixture(scope="module")
def fitted():
    X, votes, truth = voted()
    return crowd().fit(X, votes), X, votes, truth


def test_the_consensus_beats_the_majority_and_the_annotators_are_ranked(fitted):
    model, X, votes, truth = fitted
    found, has_votes = model.consensus_, votes.notna().any(axis=1)
    assert (found["label"] == truth)[has_votes].mean() > (votes.mode(axis=1)[0] == truth)[
        has_votes
    ].mean() + 0.1
    assert (found["label"] == truth)[~has_votes].mean() > 0.7
    assert_array_equal(found["votes"], votes.count(axis=1))
    assert_allclose(model.annotators_["accuracy"], votes.eq(truth, axis=0).sum() / votes.count(), atol=0.06)
    assert model.annotators_.loc["c", ["votes", "mistakes", "for"]].tolist() == [
        votes["c"].count(),
        "ash",
        "birch",
    ]
    assert model.score(X, truth) > 0.82


def test_the_rows_that_need_a_vote_are_the_doubtful_ones(fitted):
    model, X, _, truth = fitted
    is_wrong, issues = model.consensus_["label"] != truth, model.label_issues()
    assert issues["quality"].is_monotonic_increasing
    assert is_wrong[issues.index].mean() > 4 * is_wrong.drop(issues.index).mean()
    assert "rows need another vote" in rockelm.review(model, X, top=3).to_html()


def test_long_and_wide_tables_in_any_order_give_the_same(fitted):
    model, X, votes, _ = fitted
    twice = pd.concat([long(votes).sample(frac=1, random_state=0), long(votes)[:9]])
    for form in (twice, votes.dropna(how="all")[::-1], votes.fillna("").to_numpy()):
        pd.testing.assert_frame_equal(clone(model).fit(X, form).consensus_, model.consensus_)


def test_it_explains_saves_and_loads(fitted, tmp_path):
    model, X, *_ = fitted
    assert_allclose(model.explain(X[:2], "ash").sum(axis=1), model.predict_proba(X[:2])[:, 0])
    rockelm.save(model, tmp_path / "whole", audit=True)
    rockelm.save(model, tmp_path / "bare")
    whole, bare = rockelm.load(tmp_path / "whole"), rockelm.load(tmp_path / "bare")
    for each in (whole, bare, pickle.loads(pickle.dumps(model))):
        assert_array_equal(each.predict_proba(X), model.predict_proba(X))
        pd.testing.assert_frame_equal(each.annotators_, model.annotators_)
    pd.testing.assert_frame_equal(whole.consensus_, model.consensus_)
    with pytest.raises(AttributeError, match="audit=True"):
        bare.consensus_  # noqa: B018


def test_odd_annotators_do_no_harm_and_checked_rows_are_sure():
    X, votes, truth = voted(300)
    odd = votes.assign(same="cedar", once=pd.Series({5: "oak"}))
    wrong = next(name for name in NAMES if name != truth[0])
    model = crowd().fit(X, odd, checked={0: wrong})
    assert (model.consensus_["label"] == truth).mean() > 0.85
    assert model.annotators_["accuracy"].idxmin() == "same"
    assert model.classes_.tolist() == [*NAMES, "oak"]
    assert model.consensus_.loc[0, ["label", "quality"]].tolist() == [wrong, 1]


def test_whole_numbers_beside_missing_votes_stay_whole():
    X, y = blobs(60)
    assert crowd().fit(X, np.column_stack([y, np.where(y, np.nan, 0)])).predict(X).dtype == np.int64


def test_the_evidence_is_that_of_full_confusion_matrices():
    _, votes, _ = voted(50)
    cast = Votes.read(votes, votes.index)
    truth = softmax(cast.counts, axis=1)
    ballots = np.stack([votes.to_numpy() == name for name in NAMES], axis=2)
    found, counts = Annotators.fit(cast, truth), np.einsum("ik,ial->akl", truth, ballots)
    usual = (np.einsum("akk->", counts) + 1) / (counts.sum() + 3)
    odds = found.accuracy / (1 - found.accuracy) * (1 - usual) / usual
    priors = found.crowd * np.where(np.eye(3), odds[:, None, None], 1)
    confusions = counts + 10 * priors / priors.sum(axis=2, keepdims=True)
    confusions /= confusions.sum(axis=2, keepdims=True)
    assert_allclose(found.evidence(cast), np.einsum("ial,akl->ik", ballots, np.log(confusions)))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda votes: votes[:0], "no vote"),
        (lambda votes: votes.where(votes == "ash"), "All votes are for 'ash'"),
        (lambda votes: votes.to_numpy()[:7], "has the shape"),
        (lambda votes: long(votes).assign(row=99), "the row 99"),
        (lambda votes: long(votes).assign(annotator=None), "without an annotator"),
        (lambda votes: long(votes).rename(columns={"label": "vote"}), "the three columns"),
        (lambda votes: votes.assign(e=1), "mixes text"),
    ],
)
def test_votes_that_cannot_be_read_are_refused(change, cause):
    X, votes, _ = voted(30)
    with pytest.raises(ValueError, match=cause):
        crowd().fit(X, change(votes))


def test_beside_an_array_a_shuffled_frame_of_votes_pairs_by_position():
    X, y = blobs(200, gap=4)
    votes = pd.DataFrame({"a": y, "b": y}, np.random.default_rng(0).permutation(200))
    assert crowd().fit(X, votes).score(X, y) > 0.95
