"""Try a new loss without a compiler: here Cauchy's, which grows only like a logarithm."""

import numpy as np
from sklearn.datasets import load_breast_cancer

from rockelm import TwinELM
from rockelm.evaluation import compare, summarize


def cauchy(u: np.ndarray, width: float = 1.0) -> tuple[np.ndarray, np.ndarray]:
    """Return the values and the derivatives over a block of residuals."""
    ratio = (u / width) ** 2
    return width**2 * np.log1p(ratio), 2 * u / (1 + ratio)


models = {
    "squared": TwinELM(loss="squared"),
    "sf": TwinELM(loss="sf"),
    "cauchy": TwinELM(loss=cauchy, loss_params={"width": 0.8}),
}
print(summarize(compare(models, load_breast_cancer(return_X_y=True), levels=[0, 0.3])))
