"""What each command does. Results go to standard output, and everything else to standard error."""

import sys
import warnings
from argparse import Namespace
from pathlib import Path

import pandas as pd

from .._common.atomic_file import check_destination
from .._robust.classifier import RobustELMClassifier
from .._storage.archive import load, save
from .files import write_table
from .inputs import prediction_input, training_input


def run(options: Namespace) -> None:
    if output := getattr(options, "output", None):
        check_destination(output)
        inputs = [options.data, getattr(options, "model", options.data)]
        if Path(output).is_file() and any(Path(output).samefile(path) for path in inputs):
            raise ValueError(f"The output would overwrite the input {output}. Choose another name.")
    commands = {"demo": _demo, "fit": _fit, "predict": _predict, "audit": _audit, "compare": _compare}
    commands[options.command](options)


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _model(options: Namespace) -> RobustELMClassifier:
    return RobustELMClassifier(categorical_features=options.categorical or None, random_state=options.seed)


def _fitted(options: Namespace) -> RobustELMClassifier:
    X, y = training_input(options)
    _say(f"Fitting {len(X):,} rows, {X.shape[1]:,} columns and {y.nunique()} classes.")
    model = _model(options).set_params(verbose=sys.stderr.isatty()).fit(X, y).set_params(verbose=False)
    if len(categories := X.columns[model._encoder_.categorical]):
        _say(f"Categories: {', '.join(map(repr, categories))}.")
    _say(
        f"About {model.noise_rate_:.1%} of the labels look wrong. Suspect rows: {len(model.label_issues())}."
    )
    return model


def _fit(options: Namespace) -> None:
    save(_fitted(options), options.output)
    _say(f"Saved {options.output}.")


def _audit(options: Namespace) -> None:
    write_table(_fitted(options).label_issues().round({"quality": 4}).reset_index(), options)


def _predict(options: Namespace) -> None:
    model = load(options.model)
    if not hasattr(model, "predict"):
        raise ValueError(f"{options.model} holds a {type(model).__name__}, which does not predict.")
    X = prediction_input(model, options)
    table = pd.DataFrame({"row": X.index, "prediction": model.predict(X)})
    if hasattr(model, "predict_proba"):
        table[[f"p_{label}" for label in model.classes_]] = model.predict_proba(X).round(4)
    write_table(table, options)


def _compare(options: Namespace) -> None:
    from ..evaluation import compare, summarize
    from .peers import peers

    X, y = training_input(options)
    models = {"rockelm": _model(options)} | peers(X, options.categorical)
    warnings.filterwarnings("ignore", "Column ")  # finding the peers' columns has said it once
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
