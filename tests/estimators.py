"""The table of estimators that the shared tests run over."""

import pytest
from sklearn.base import is_classifier
from sklearn.utils import get_tags
from sklearn.utils.validation import has_fit_parameter

import rockelm

SMOOTH_TWINS = ["TwinELM", "SFRSTELM", "FRTELM", "CWTELM"]
HINGE_TWINS = ["TELM", "FTELM", "CL1FTELM", "TWSVM"]
ALL = [name for name in rockelm.__all__ if name[0].isupper()]
ALL.remove("CrowdClassifier")  # it takes votes in place of y

# These stop at a tolerance on a dual, so weights equal repeated rows only to that tolerance.
KERNEL_MACHINES = ["PinSVM", "SVDD", "THSVM", "QHSVM"]
DUAL = [*HINGE_TWINS, *KERNEL_MACHINES, "BinaryTreeClassifier"]


def make(name, **parameters):
    """Return the estimator, seeded, with those of `parameters` that it has."""
    model = getattr(rockelm, name)()
    parameters = {"random_state": 0, **parameters}
    return model.set_params(**{key: value for key, value in parameters.items() if key in model.get_params()})


def output(model, X):
    method = next(name for name in ("decision_function", "transform", "predict") if hasattr(model, name))
    return getattr(model, method)(X)


CLASSIFIERS = [name for name in ALL if is_classifier(make(name))]
WEIGHTED = [name for name in ALL if has_fit_parameter(make(name), "sample_weight")]
TAKE_NAN = [name for name in ALL if get_tags(make(name)).input_tags.allow_nan]
TAKE_SPARSE = [name for name in ALL if get_tags(make(name)).input_tags.sparse]


def each(names, without=()):
    return pytest.mark.parametrize("name", [name for name in names if name not in without])
