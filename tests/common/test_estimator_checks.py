import inspect
import warnings

import pytest
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.estimator_checks import parametrize_with_checks

from estimators import ALL, DUAL, each, make


def allowed_failures(estimator):
    if type(estimator).__name__ not in DUAL:
        return {}
    reason = "a dual solver stops at its tolerance; test_bad_input checks weights to that tolerance"
    return {f"check_sample_weight_equivalence_on_{kind}_data": reason for kind in ("dense", "sparse")}


@pytest.mark.filterwarnings("ignore:Nearly all rows")
@parametrize_with_checks([make(name) for name in ALL], expected_failed_checks=allowed_failures)
def test_scikit_learn_checks(estimator, check):
    if check.func.__name__ == "check_class_weight_classifiers":  # weights 1e7 apart, and few iterations
        warnings.simplefilter("ignore", ConvergenceWarning)
    check(estimator)


@each(ALL)
def test_parameters_are_keyword_only_and_documented(name):
    cls = type(make(name))
    for parameter in inspect.signature(cls).parameters.values():
        assert parameter.kind is parameter.KEYWORD_ONLY or parameter.name == "estimator"
        assert f"\n{parameter.name} : " in inspect.cleandoc(cls.__doc__)
