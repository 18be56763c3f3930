"""Explanations in the form that the shap library draws."""

from typing import Any

import numpy as np

from .._common.types import Data
from .._table.reader import as_frame
from .estimator import SelfTuning


def to_shap(model: Any, X: Data, label: Any = None) -> Any:
    """Return ``model.explain(X)`` as a ``shap.Explanation``, for shap's plots. It needs shap.

    Parameters
    ----------
    model : a self-tuning estimator
        A fitted model.
    X : table
        The rows to explain.
    label : one of the classes, optional
        Whose probability to explain. By default the second of two classes, or else each row's predicted one.

    Returns
    -------
    shap.Explanation
        Each row's ``values`` and ``base_values`` add up to its prediction. Its ``data`` has numbers to colour
        by, and its ``display_data`` the cells as they were given.
    """
    try:
        from shap import Explanation
    except ImportError as error:
        raise ImportError("to_shap needs shap: pip install shap.") from error
    if not isinstance(model, SelfTuning):
        raise TypeError(f"to_shap needs a self-tuning estimator, not a {type(model).__name__}.")
    cells, reader = as_frame(model._validated(X)), model._model_.predictor.reader
    if label is None and len(getattr(model, "classes_", [])) == 2:
        label = model.classes_[1]
    explained = model._explain(X, label).to_numpy()

    positions, first = np.unique(reader.number_origins, return_index=True)
    given = cells.to_numpy(object)
    numbers = given.copy()  # shap leaves text uncoloured
    numbers[:, positions] = reader(cells).numbers[:, first]
    names = list(map(str, model._names()))
    return Explanation(explained[:, :-1], explained[:, -1], numbers, given, feature_names=names)
