"""Compare three models as outliers are added, and write the curves to outliers.png."""

from sklearn.datasets import load_breast_cancer, load_wine
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import rockelm
from rockelm.evaluation import compare, summarize

results = compare(
    {"SFRSTELM": rockelm.SFRSTELM(), "QHSVM": rockelm.QHSVM(), "SVC": make_pipeline(StandardScaler(), SVC())},
    {"cancer": load_breast_cancer(return_X_y=True), "wine": load_wine(return_X_y=True)},
    noise="outliers",
    levels=[0, 0.1, 0.2],
    param_grids={"SVC": {"svc__C": [0.1, 1, 10]}},
)
print(summarize(results))
rockelm.plot.noise_curves(results).figure.savefig("outliers.png")
