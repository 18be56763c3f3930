"""Whole fits and predictions, beside the peers that do the same job."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier, HistGradientBoostingClassifier
from sklearn.experimental import enable_iterative_imputer  # noqa: F401
from sklearn.impute import IterativeImputer, KNNImputer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC

import rockelm

from .data import clusters, gaussian_with_missing


def _scaled(*steps: Any) -> Any:
    return make_pipeline(StandardScaler(), *steps)


def _intel_svc() -> Any:
    try:
        from sklearnex.svm import SVC as IntelSVC
    except ImportError:
        raise NotImplementedError("scikit-learn-intelex is not installed") from None
    return _scaled(IntelSVC(gamma=1 / 35, cache_size=1024))


def _ours(name: str, **parameters: Any) -> Callable[[], Any]:
    model = getattr(rockelm, name)(**parameters)
    return lambda: model.set_params(**{"random_state": 0} if hasattr(model, "random_state") else {})


_SEARCH = {"C": [0.1, 1, 10, 100], "gamma": [0.007, 0.03, 0.12]}
CASES: dict[str, tuple[int, Callable[[], Any]]] = {
    "2k RobustELMClassifier": (2000, _ours("RobustELMClassifier")),
    "2k searched SVC": (2000, lambda: _scaled(GridSearchCV(SVC(), _SEARCH, n_jobs=-1))),
    "2k TWSVM": (2000, _ours("TWSVM")),
    "2k SelectiveEnsemble": (2000, _ours("SelectiveEnsemble")),
    "100k RobustELMClassifier": (100_000, _ours("RobustELMClassifier")),
    "100k ExtraTrees": (100_000, lambda: ExtraTreesClassifier(n_jobs=-1, random_state=0)),
    "100k boosted trees": (100_000, lambda: HistGradientBoostingClassifier(random_state=0)),
    "100k SFRSTELM": (100_000, _ours("SFRSTELM")),
    "100k Nystroem and ridge": (
        100_000,
        lambda: _scaled(Nystroem(n_components=500, random_state=0), RidgeClassifier()),
    ),
    "100k UncertainELM": (100_000, _ours("UncertainELM")),
    "15k TELM": (15_000, _ours("TELM", n_hidden=200)),
    "15k Nystroem and LIBLINEAR": (
        15_000,
        lambda: _scaled(Nystroem(n_components=200, random_state=0), LinearSVC(loss="hinge", random_state=0)),
    ),
    "15k PinSVM": (15_000, lambda: _scaled(rockelm.PinSVM(tau=0, gamma=1 / 35, scale=None))),
    "15k LIBSVM": (15_000, lambda: _scaled(SVC(gamma=1 / 35, cache_size=1024))),
    "15k Intel SVC": (15_000, _intel_svc),
    "15k QHSVM": (15_000, _ours("QHSVM")),
    "15k QHSVM at 0.3": (15_000, _ours("QHSVM", surround_ratio=0.3)),
    "15k THSVM": (15_000, _ours("THSVM")),
}


class Slow:
    number, repeat, rounds, warmup_time, timeout = 1, 3, 1, 0, 900


class Fit(Slow):
    params, param_names = list(CASES), ["case"]

    def setup(self, case: str) -> None:
        rows, build = CASES[case]
        self.model, (self.X, self.y, self.X_test, self.y_test) = build(), clusters(rows)

    def time_fit(self, _: str) -> None:
        self.model.fit(self.X, self.y)

    def peakmem_fit(self, _: str) -> None:
        self.model.fit(self.X, self.y)

    def track_accuracy(self, _: str) -> float:
        return 100 * self.model.fit(self.X, self.y).score(self.X_test, self.y_test)


class Predict(Slow):
    params, param_names = list(CASES), ["case"]

    def setup(self, case: str) -> None:
        if not hasattr(self, "model"):  # asv sets up again before each repeat
            rows, build = CASES[case]
            X, y, self.X_test, _ = clusters(rows)
            self.model = build().fit(X, y)

    def time_predict(self, _: str) -> None:
        self.model.predict(self.X_test)


class Solvers(Slow):
    params = ["SFRSTELM", "SFRSTELM cccp", "CWTELM", "FRTELM", "TELM", "FTELM", "CL1FTELM"]
    param_names = ["model"]

    def setup(self, model: str) -> None:
        name, *solver = model.split()
        self.model = _ours(name, **{"solver": solver[0]} if solver else {})()
        self.data = clusters(15_000)[:2]

    def time_fit(self, _: str) -> None:
        self.model.fit(*self.data)

    def track_iterations(self, _: str) -> int:
        return self.model.fit(*self.data).n_iter_

    def track_objective(self, _: str) -> float:
        return sum(history[-1] for history in self.model.fit(*self.data).objective_history_)


class Impute(Slow):
    imputers = {
        "EMImputer": rockelm.EMImputer,
        "IterativeImputer": IterativeImputer,
        "KNNImputer": KNNImputer,
    }
    params, param_names, repeat = list(imputers), ["imputer"], 1

    def setup(self, _: str) -> None:
        self.X, self.whole = gaussian_with_missing(10_000, 50, 0.2)

    def time_fill(self, name: str) -> None:
        self.imputers[name]().fit_transform(self.X)

    def track_error(self, name: str) -> float:
        errors = self.imputers[name]().fit_transform(self.X) - self.whole
        return float(np.sqrt(np.mean(errors[np.isnan(self.X)] ** 2)))
