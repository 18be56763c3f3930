"""Fitted models as ONNX graphs. It reads their arrays, and nothing else in the library imports it."""

from typing import Any


def to_onnx(model: Any) -> Any:
    """Return a fitted model as one ONNX graph, which onnxruntime runs without rockelm.

    Each column that the model reads is an input of its name and of the shape (rows, 1). A number is a double,
    with NaN for a missing one. So is a date, in seconds since 1970, and a time of day or a duration, in
    seconds. A category is a string, with "" for a missing one.

    Parameters
    ----------
    model : a self-tuning estimator or a twin model
        It must not read free text.

    Returns
    -------
    onnx.ModelProto
        Its first output is ``prediction``. A self-tuning classifier also has ``probabilities``, and a twin
        model ``scores``, with a column for each class.
    """
    try:
        from .export import whole_graph
    except ImportError as error:
        raise ImportError("to_onnx needs onnx: pip install 'rockelm[onnx]'.") from error
    return whole_graph(model)
