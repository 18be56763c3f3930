"""The self-tuning models on generated mixed tables: fitting, serving, explaining, and how the cost grows."""

from typing import Any

import pandas as pd
from sklearn.metrics import r2_score, roc_auc_score
from threadpoolctl import threadpool_limits

import rockelm

from .data import TEST_ROWS, mixed, notes
from .fits import Slow
from .large_data import added_cost

_CLASSES = {"classes": 2, "numbers": 0}


def _ours(classes: int) -> Any:
    return (rockelm.RobustELMClassifier if classes else rockelm.RobustELMRegressor)(random_state=0)


def _lightgbm(X: pd.DataFrame, y: Any, classes: int) -> Any:
    """Stop early on the last 15% of the rows, as in docs/accuracy.md."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    options = {"n_estimators": 3000, "learning_rate": 0.05, "colsample_bytree": 0.7, "verbose": -1}
    model, cut = (
        (LGBMClassifier if classes else LGBMRegressor)(early_stopping_round=50, **options),
        len(y) * 85 // 100,
    )
    return model.fit(X[:cut], y[:cut], eval_X=X[cut:], eval_y=y[cut:])


class OnMixedRows(Slow):
    def prepare(self, model: str, target: str, rows: int) -> None:
        X, y = mixed(rows + TEST_ROWS, classes=_CLASSES[target])
        X = X.astype(dict.fromkeys(X.columns[::5], "category"))  # as LightGBM needs them
        self.X, self.y, self.X_test, self.y_test = X[:rows], y[:rows], X[rows:], y[rows:]
        self.name, self.classes = model, _CLASSES[target]

    def fitted(self) -> Any:
        if self.name == "LightGBM":
            return _lightgbm(self.X, self.y, self.classes)
        return _ours(self.classes).fit(self.X, self.y)


class MixedFit(OnMixedRows):
    params = (["rockelm", "LightGBM"], list(_CLASSES), [15_000, 300_000])
    param_names, repeat = ["model", "target", "rows"], 1

    def setup(self, model: str, target: str, rows: int) -> None:
        self.prepare(model, target, rows)

    def time_fit(self, *_: object) -> None:
        self.fitted()

    def track_points(self, *_: object) -> float:
        if self.classes:
            return 100 * roc_auc_score(self.y_test, self.fitted().predict_proba(self.X_test)[:, 1])
        return 100 * r2_score(self.y_test, self.fitted().predict(self.X_test))


class Serve(OnMixedRows):
    params, param_names, repeat = (["rockelm", "LightGBM"], [1, TEST_ROWS]), ["model", "rows"], 9

    def setup(self, model: str, rows: int) -> None:
        if not hasattr(self, "model"):  # asv sets up again before each repeat
            self.prepare(model, "classes", 15_000)
            self.model, self.rows = self.fitted(), self.X_test[:rows]

    def time_predict_proba(self, *_: object) -> None:
        self.model.predict_proba(self.rows)


class ServeRecord(OnMixedRows):
    repeat = 9

    def setup(self) -> None:
        if not hasattr(self, "model"):
            self.prepare("rockelm", "classes", 15_000)
            self.model, self.record = self.fitted(), self.X_test[:1].to_dict("records")

    def time_predict_proba(self) -> None:
        self.model.predict_proba(self.record)


class Explain(OnMixedRows):
    """A hundred rows of 20 columns."""

    params, param_names = [2000, 15_000], ["training_rows"]

    def setup(self, rows: int) -> None:
        if not hasattr(self, "model"):
            self.prepare("rockelm", "classes", rows)
            self.model = self.fitted()

    def time_explain(self, _: int) -> None:
        self.model.explain(self.X_test[:100])


class Tenfold(Slow):
    """A table with one text column, and ten times the usual number of one thing."""

    usual = {"rows": 30_000, "columns": 20, "levels": 50, "classes": 3, "words": 8}
    params, param_names, repeat = ["none", *usual], ["tenfold"], 1

    def setup(self, tenfold: str) -> None:
        *sizes, words = (size * (10 if name == tenfold else 1) for name, size in self.usual.items())
        X, y = mixed(*sizes)
        self.data = X.assign(note=notes(y, words)), y

    def time_fit(self, _: str) -> None:
        _ours(3).fit(*self.data)

    def track_added_megabytes(self, tenfold: str) -> float:
        return added_cost(lambda: self.time_fit(tenfold))[1]


class Threads(Slow):
    params, param_names = (list(_CLASSES), ["low", "medium"], [1, 2]), ["target", "effort", "threads"]

    def setup(self, target: str, *_: object) -> None:
        self.data = mixed(1_000_000, classes=_CLASSES[target])

    def time_fit(self, target: str, effort: str, threads: int) -> None:
        with threadpool_limits(threads):
            _ours(_CLASSES[target]).set_params(effort=effort).fit(*self.data)
