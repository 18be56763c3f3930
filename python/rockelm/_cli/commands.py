"""What each command does. Results go to standard output, and everything else to standard error."""

import sys
import warnings
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import pandas as pd

from .._common.atomic_file import check_destination
from .._robust.classifier import RobustELMClassifier
from .._storage.archive import load, save
from .._table.reader import fit_reader
from .inputs import prediction_input, training_input
from .writing import check_table_name, destination, open_descriptor, write_table


def run(options: Namespace) -> None:
    if output := getattr(options, "output", None):
        check_destination(output)
        if options.command != "fit":
            check_table_name(output)
        inputs = [options.data, getattr(options, "model", options.data)]
        if Path(output).is_file() and any(Path(output).samefile(path) for path in inputs):
            raise ValueError(f"The output would overwrite the input {output}. Choose another name.")
    commands = {"demo": _demo, "fit": _fit, "predict": _predict, "audit": _audit, "compare": _compare}
    commands[options.command](options)


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _model(options: Namespace) -> RobustELMClassifier:
    return RobustELMClassifier(categorical_features=options.categorical or None, random_state=options.seed)


def _fitted(X: pd.DataFrame, y: pd.Series, options: Namespace) -> RobustELMClassifier:
    _say(f"Fitting {len(X):,} rows, {X.shape[1]:,} columns and {y.nunique()} classes.")
    model = _model(options).set_params(verbose=sys.stderr.isatty()).fit(X, y).set_params(verbose=False)
    if hasattr(model, "columns_"):
        for kind, names in model.columns_.groupby("kind").groups.items():
            if kind != "number":
                _say(f"{kind.capitalize()}: {', '.join(map(repr, names))}.")
    _say(
        f"About {model.noise_rate_:.1%} of the labels look wrong. Suspect rows: {len(model.label_issues())}."
    )
    return model


def _fit(options: Namespace) -> None:
    X, y, _ = training_input(options)
    model = _fitted(X, y, options)
    if open_descriptor(options.output) is None:
        save(model, options.output)
    else:
        with TemporaryDirectory() as folder, destination(options.output) as stream:
            save(model, draft := Path(folder, "model"))
            stream.write(draft.read_bytes())
    _say(f"Saved {options.output}.")


def _audit(options: Namespace) -> None:
    X, y, kept = training_input(options)
    issues = _fitted(X, y, options).label_issues().round({"quality": 4})
    write_table(_beside(issues, kept), options)


def _beside(results: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    """Return the rows' numbers, the results and then the kept columns, renamed where a name is taken."""
    results = results.rename_axis("row").reset_index()
    kept = kept.loc[results["row"], ~kept.columns.duplicated()].reset_index(drop=True)
    return results.join(kept, rsuffix="_kept")


def _predict(options: Namespace) -> None:
    model = load(options.model)
    if not hasattr(model, "predict"):
        raise ValueError(f"{options.model} holds a {type(model).__name__}, which does not predict.")
    X, kept = prediction_input(model, options)
    write_table(_beside(_predictions(model, X), kept), options)


def _predictions(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    if not hasattr(model, "predict_proba"):
        return pd.DataFrame({"prediction": model.predict(X)}, X.index)
    probabilities = model.predict_proba(X)
    table = pd.DataFrame(probabilities.round(4), X.index, [f"p_{label}" for label in model.classes_])
    threshold = getattr(model, "threshold_", 0.5)
    chosen = probabilities.argmax(axis=1) if threshold == 0.5 else probabilities[:, 1] > threshold
    table.insert(0, "prediction", model.classes_.take(chosen))
    return table


def _compare(options: Namespace) -> None:
    from ..evaluation import compare, summarize
    from .peers import peers

    X, y, _ = training_input(options)
    fit_reader(X, options.categorical)  # warns of the columns once, for all folds
    warnings.filterwarnings("ignore", "Column ")
    models = {"rockelm": _model(options)} | peers(options.categorical)
    results = compare(
        models,
        {Path(options.data).name: (X, y)},
        noise=options.noise,
        levels=options.levels,
        corrupt="all" if options.noise == "missing" else "train",
        cv=options.cv,
        n_jobs=options.n_jobs,
        random_state=options.seed,
    )
    if (results["error"] != "").all():
        raise ValueError(f"Every model failed. {results['error'].iloc[0]}")
    print(
        f"Accuracy over {options.cv} folds, with noise of the kind {options.noise!r}:\n{summarize(results)}"
    )
    if options.output:
        write_table(results.drop(columns="params"), options)


def _demo(_: Namespace) -> None:
    from .demo import demo

    demo()
