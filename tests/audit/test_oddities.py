"""What the review shows beside its suspects."""

import numpy as np
import pandas as pd
import pytest

import rockelm
from rockelm._audit.outliers import outlying_rows
from rockelm._audit.similar_labels import look_alikes
from rockelm._robust.review import gather


@pytest.mark.parametrize("rows", [60, 5000])
def test_slips_and_codes_are_far_out_and_a_smooth_tail_is_not(rows):
    rng = np.random.default_rng(0)
    ages, incomes = rng.uniform(18, 90, rows), rng.lognormal(10, 1, rows)
    ages[[3, 8, 9, 20]] = 4500, -999, -999, np.nan
    assert outlying_rows(ages).tolist() == [3, 8, 9]
    assert len(outlying_rows(incomes)) == len(outlying_rows(1.0 * (np.arange(rows) == 0))) == 0


def test_spellings_and_rare_typos_look_alike_and_real_classes_do_not():
    counts = {
        "Spam": 50,
        "spam ": 40,
        "positive": 60,
        "postive": 2,
        "A+": 30,
        "A-": 30,
        "grade 1": 90,
        "grade 2": 2,
    }
    counts |= {"male": 50, "female": 50, "-1": 20, "1": 20, "not_ok": 9, "Not OK": 9}
    found = look_alikes(np.array(list(counts)), np.repeat(np.arange(len(counts)), list(counts.values())))
    assert {(common, rare) for (common, _), (rare, _) in found} == {
        ("Spam", "spam "),
        ("positive", "postive"),
        ("not_ok", "Not OK"),
    }


@pytest.mark.parametrize("has_text", [False, True])
def test_nearly_equal_rows_with_other_labels_are_found(has_text):
    rng = np.random.default_rng(0)
    y = np.arange(300) % 2
    if has_text:
        words = rng.choice([f"word{k}" for k in range(80)], (300, 16))
        words[:, 0] = np.array(["fine", "poor"])[y]
        words[[1, 4]], words[[1, 4], 15] = words[[0, 2]], "other"
        X = pd.DataFrame({"text": list(map(" ".join, words))})
    else:
        X = rng.normal(size=(300, 5)) + 2 * y[:, None]
        X[[1, 4]] = X[[0, 2]] + 0.01
    model = rockelm.RobustELMClassifier(random_state=0, effort="low").fit(X, y)
    assert gather(model, X, 10).near_copies == [(0, 1)]
    assert "Nearly equal rows" in rockelm.review(model, X).to_html()
