"""Docstring entries that several estimators share. A line ``$name`` in a class's docstring stands for one."""

import inspect
import re
from typing import TypeVar

Class = TypeVar("Class", bound=type)

# name: (type, description)
_PARAMETERS = {
    "C": ("float or list of one per class", "The weight of the other classes' loss."),
    "cap": (
        "float or list of one per class",
        "Where the metric on a class's own rows flattens. Below 1 a plane can give up on its class.",
    ),
    "class_weight": ('dict, "balanced" or None', "Factors on the weights of each class's rows."),
    "fisher": ("float or list of one per class", "The weight of the variance of ``f`` within the class."),
    "fit_intercept": ("bool", "Whether planes have an unpenalised intercept. The papers' planes have none."),
    "gamma": (
        'float or "scale"',
        'The inverse width of the nodes. "scale" uses the median distance between rows.',
    ),
    "hidden": (
        "str or FrozenEstimator",
        "A kind of node (see `HiddenLayer`), or a fitted `HiddenLayer`, which then also fixes\n"
        "`n_hidden`, `gamma` and `scale`.",
    ),
    "kernel": ('{"rbf", "linear"}', "The kernel on scaled rows: ``exp(-gamma |x - z|^2)`` or ``x . z``."),
    "loss_cap": ("float", "The residual beyond which the loss is flat."),
    "max_iter": ("int", "The most solver steps before a ``ConvergenceWarning``."),
    "min_probability": (
        "float in (0, 1) or list of one per class",
        "The accuracy to guarantee. Where that is out of reach it is lowered: see `probability_`.",
    ),
    "n_hidden": (
        "int",
        "The number of nodes. Kernel nodes need distinct, independent rows, so may be fewer.",
    ),
    "p": ("float in (0, 2]", "The power of the metric on a class's own rows."),
    "random_state": ("int, RandomState or None", "The seed of all random choices."),
    "ridge": ("float", "The weight of the squared norm; for kernel nodes, the norm in the kernel's space."),
    "scale": ('"robust", "minmax" or None', 'How columns are scaled. "robust" is `SoftScaler`.'),
    "shrinkage": ("float", "The covariances' diagonals gain this multiple of the nodes' mean variance."),
    "smoothing": ("float", "Rounds the corner of ``|f|^p`` at zero."),
    "solver": (
        '{"auto", "lbfgs", "cccp"}',
        '"lbfgs", which "auto" picks, takes one pass over the rows a step. "cccp" is the paper\'s method:\n'
        "a reweighted Cholesky solve a step.",
    ),
    "tail": ("float in [0, 1]", "The metric's slope beyond the cap, as a share of its slope there."),
    "tau": ("float in [0, 1]", "The loss's slope on the right side of the margin. At 0 it is the hinge."),
    "tol": ("float", "The solver stops once it is this close to optimal, by its own measure."),
    "verbose": ("bool", "Whether to show a progress bar."),
}

_PASSAGES = {
    "kernel_attributes": """\
support_ : ndarray of shape (n_support,)
    The training rows with a coefficient.
dual_coef_ : ndarray of shape (n_functions, n_support)
    Each plane's normal or sphere's centre, as a combination of those rows in the kernel's space.
gamma_ : float
    The width in use, or 0 for the linear kernel.
n_iter_ : int
    The most pairs of multipliers that one solve moved.""",
    "effort_parameters": """\
effort : "low", "medium" or "high", default="medium"
    "low" takes about half the time, with 2 folds and fewer trees. "high" takes several times as long, with
    more folds, more generated features to choose from and three sets of trees.
time_limit : float, default=None
    Seconds. The fit tries each effort in turn, up to `effort`, and keeps the last model that it finishes.
    It warns if even the quickest overruns the limit by a fifth.
time_column : "auto", name, position or None, default="auto"
    The date or number that says when each row happened. Naming it tunes the model for later rows.
    "auto" looks for a date, and runs only a back-test on it. None ignores the order of time.
monotonic_cst : dict or list, default=None
    1 for a column that may only raise the prediction (or the second class's probability), -1 for one that may
    only lower it, and 0 for no constraint. A dict has names or positions. Only trees are then blended.""",
    "learner_parameters": """\
hidden : "auto", str, list of str or FrozenEstimator, default="auto"
    The learners to try: kernel ridge on any layer of `HiddenLayer`, or on "ranks" (Laplace nodes on each
    column's ranks), "whitened" (RBF nodes on decorrelated columns), "additive" (steps on single columns) or
    "sparse" (a few chosen columns); and "grown" (gradient-boosted trees).
    A frozen `HiddenLayer` is the only learner, and needs numeric X.
n_hidden : int or "auto", default="auto"
    The nodes of each kernel ridge. By default 400 or, beyond 1,500 rows, 143 and then 639 if kernels matter.
    The trees stop by themselves.
gamma : float or "auto", default="auto"
    The inverse width of every kernel.
ridge : float or "auto", default="auto"
    The penalty of every kernel ridge.
relevance : "auto", None or list of one per column, default="auto"
    Factors on the scaled columns, in kernels. "auto" learns them, and None treats all alike.""",
    "categorical_features": """\
categorical_features : list of names, positions or booleans, default=None
    Columns to treat as categories, beyond those of text or categorical type.""",
    "self_tuning_attributes": """\
cv_scores_ : DataFrame
    The usual metrics of `cv_predictions_`, in the column ``model``, beside a ``constant`` guess.
forward_scores_ : DataFrame
    The same metrics in a back-test: a quicker model of the earliest three quarters of the rows predicts
    the rest. Only a model with a time column has them.
label_quality_ : ndarray of shape (n_samples,)
    For each training row, an estimate of the chance that its target is right.
noise_rate_ : float
    A rough estimate of the share of wrong targets. Surprising outcomes add to it, and errors that the
    columns predict do not.
feature_importances_ : ndarray of shape (n_features,)
    Each column's share of the mean squared change in the predictions when rows swap its cells.
columns_ : DataFrame
    The ``kind`` that each column was taken for, and a ``detail``.
layers_ : DataFrame
    One row per kept learner: its ``hidden``, ``n_hidden``, ``gamma``, ``ridge``, the power of
    ``relevance`` on its columns, its out-of-fold ``error`` and its ``weight`` in the blend.
generated_features_ : DataFrame
    Each generated feature that the trees use: its ``expression``, such as ``debt / income``, the number of
    ``folds`` that found it, and its ``share`` of all splits.
effort_ : str
    The effort that the model got. Under `time_limit` it may be less than `effort`, down to "minimal".
robustness_ : float
    The robustness in use.""",
    "sphere_attributes": """\
classes_ : ndarray of shape (n_classes,)
    The sorted labels.
radii_ : ndarray of shape (n_classes,)
    Each ``R``.""",
    "sphere_notation": """\
Each class gets a sphere in the kernel's space. With ``d`` a row's squared distance from its centre and
``R`` its radius, the row goes to the class of least ``d / R^2``. Means are weighted.""",
    "twin_attributes": """\
classes_ : ndarray of shape (n_classes,)
    The sorted labels.
hidden_layer_ : HiddenLayer
    The scaling and the nodes.
coef_ : ndarray of shape (n_classes, n_nodes)
intercept_ : ndarray of shape (n_classes,)
    The planes are ``f = hidden_layer_.transform(X) @ coef_.T + intercept_``.
n_iter_ : int
    The most steps that a plane took.
objective_history_ : list of ndarray
    For each plane, the objective at the start and after each step.""",
    "twin_notation": """\
Each class gets a plane ``f`` over the hidden nodes, and a row goes to the class of least ``|f|``.
Sums are weighted, over the class's own rows ``A`` and all other rows ``B``, and ``u = 1 + f``.""",
}


def with_shared_entries(cls: Class) -> Class:
    def entry(match: re.Match[str]) -> str:
        name = match[1]
        if name in _PASSAGES:
            return _PASSAGES[name]
        kind, description = _PARAMETERS[name]
        default = repr(inspect.signature(cls).parameters[name].default).replace("'", '"')
        return f"{name} : {kind}, default={default}\n" + re.sub("(?m)^", "    ", description)

    cls.__doc__ = re.sub(r"(?m)^\$(\w+)$", entry, inspect.cleandoc(cls.__doc__ or ""))
    return cls
