import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

import rockelm
from rockelm import RobustELMClassifier, RobustELMRegressor
from rockelm._robust import neighbours
from samples import blobs


@pytest.fixture(scope="module")
def fitted():
    """A frame whose rows 0 to 9 are mislabelled, and whose last row equals row 0 with the right label."""
    X, y = blobs(200, gap=6)
    X[-1], y[-1] = X[0], y[0]
    frame = pd.DataFrame(X, [f"case {n}" for n in range(200)]).add_prefix("column ")
    labels = pd.Series(np.array(["no", "yes"])[y ^ (np.arange(200) < 10)], frame.index)
    return RobustELMClassifier(random_state=0).fit(frame, labels), frame, labels


def test_each_suspect_has_its_cells_and_similar_rows_with_the_suggested_label(fitted):
    model, frame, labels = fitted
    found = rockelm.review(model, frame).to_frame()
    assert set(found.index) >= set(frame.index[1:10])
    pd.testing.assert_frame_equal(found.iloc[:, :4], model.label_issues())
    pd.testing.assert_frame_equal(found.iloc[:, 5:], frame.loc[found.index])
    for suggested, rows in zip(found["suggested"], found["similar_rows"], strict=True):
        assert list(labels[rows]) == [suggested] * 3
    assert found.loc["case 0", "similar_rows"][0] == "case 199"


def test_the_page_has_the_summary_the_equal_rows_and_no_more_than_top_suspects(fitted):
    model, frame, labels = fitted
    review = rockelm.review(model, frame, top=2)
    page = review.to_html()
    assert f"{len(model.label_issues())} of 200 labels are worth checking" in repr(review)
    assert page.count("<h3>") == len(review.to_frame()) == 2
    assert "One set of rows has the same cells but not the same label" in page
    assert f"<b>{labels.iloc[0]}</b> in row case 0</div><div><b>{labels.iloc[-1]}</b> in row case 199" in page
    assert rockelm.review(model, frame, top=0).to_frame().empty


def test_blocks_do_not_change_the_review(fitted, monkeypatch):
    model, frame, _ = fitted
    whole = rockelm.review(model, frame).to_html()
    monkeypatch.setattr(neighbours, "_BLOCK_CELLS", 700)
    assert rockelm.review(model, frame).to_html() == whole


def test_another_table_is_refused(fitted):
    model, frame, _ = fitted
    with pytest.raises(ValueError, match="199 rows, but the model audited 200"):
        rockelm.review(model, frame[1:])
    for other in frame[::-1], frame[::-1].set_axis(frame.index), frame + 1:
        with pytest.raises(ValueError, match="does not hold the rows that the model audited"):
            rockelm.review(model, other)


def test_a_model_without_an_audit_is_refused(fitted):
    model, frame, _ = fitted
    with pytest.raises(NotFittedError):
        rockelm.review(RobustELMClassifier(), frame)
    with pytest.raises(TypeError, match="not a Pipeline"):
        rockelm.review(make_pipeline(model), frame)


def test_nothing_is_listed_where_nothing_can_be_judged():
    X, y = np.random.default_rng(0).normal(size=(300, 3)), np.arange(300) < 15
    review = rockelm.review(RobustELMClassifier(random_state=0).fit(X, y), X)
    assert review.to_frame().empty
    assert "too poorly to judge" in review.to_html()


def test_sparse_rows_show_their_non_zero_cells():
    y = np.arange(120) % 3
    X = sparse.csr_array(np.eye(50)[y] + 0.5 * np.eye(50)[10 + np.arange(120) // 3])
    y[0] = 1
    found = rockelm.review(RobustELMClassifier(random_state=0).fit(X, y), X).to_frame()
    assert set(found.loc[0, "non-zero cells"].split(", ")) == {"x0: 1", "x10: 0.5"}
    assert list(y[found.loc[0, "similar_rows"]]) == [0, 0, 0]


def test_text_is_compared_by_its_words():
    rng = np.random.default_rng(0)
    y = np.arange(200) % 2
    topics = [["goal", "match", "team", "coach"], ["bank", "shares", "profit", "market"]]
    filler = [f"{a}{b}ing" for a in ["bl", "cr", "st", "tw", "fl"] for b in ["ast", "ond", "ump", "ick"]]
    texts = [" ".join([*rng.choice(topics[k], 4), *rng.choice(filler, 5)]) for k in y]
    texts[100] = texts[0] + " goal"
    y[0] = 1
    frame = pd.DataFrame({"text": texts})
    found = rockelm.review(RobustELMClassifier(random_state=0).fit(frame, y), frame).to_frame()
    assert found.loc[0, "similar_rows"][0] == 100


def test_a_regressors_suspects_are_contradicted_by_rows_near_the_expected_value():
    rng = np.random.default_rng(0)
    X = rng.uniform(size=(300, 2))
    truth = 10 + 5 * X[:, 0] + rng.normal(0, 0.1, 300)
    y = np.where(np.arange(300) < 5, 10 * truth, truth)
    review = rockelm.review(RobustELMRegressor(random_state=0).fit(X, y), X, top=5)
    found = review.to_frame()
    assert sorted(found.index) == [0, 1, 2, 3, 4]
    for row, rows in found["similar_rows"].items():
        assert y[rows] == pytest.approx([truth[row]] * 3, abs=1)
    assert "<svg" in review.to_html()
