"""The compare command."""

import warnings
from argparse import Namespace
from pathlib import Path
from typing import Any

from sklearn.pipeline import make_pipeline

from ..evaluation import compare, summarize
from .fitting import new_model
from .inputs import Training
from .peers import PlainNumbers, peers
from .writing import say, write_table

_LONGEST_WAIT = 120  # seconds for all the fits of one peer
_TITLES = {
    "accuracy": "Accuracy",
    "f1_macro": "F1, averaged over the classes",
    "auc": "AUC",
    "log_loss": "Log loss, of the models that give probabilities (lower is better)",
    "r2": "R2",
    "mean_absolute_error": "Mean absolute error (lower is better)",
}


def compare_with_peers(data: Training, options: Namespace) -> None:
    models = {"rockelm": new_model(data.y, options)} | _peers_worth_the_wait(data, options)
    if options.threshold:
        say("--threshold applies to rockelm alone. It changes accuracy and F1, but not AUC or log loss.")
    warnings.filterwarnings("ignore", "Column ")  # these were given once, for all folds
    results = compare(
        models,
        {Path(options.data).name: (data.X, data.y)},
        noise=options.noise,
        levels=options.levels,
        corrupt="all" if options.noise == "missing" else "train",
        cv=options.cv,
        groups=data.groups,
        time_column=options.time,
        n_jobs=options.n_jobs,
        random_state=options.seed,
    )
    if (results["error"] != "").all():
        raise ValueError(f"Every model failed. {results['error'].iloc[0]}")
    first, *others = (score for score in _TITLES if score in results)
    folds = "later periods" if options.time else "folds"
    print(f"{_TITLES[first]} over {options.cv} {folds}, with noise of the kind {options.noise!r}:")
    print(summarize(results, first))
    for score in others:
        if results[score].notna().any():
            print(f"\n{_TITLES[score]}:\n{summarize(results, score)}")
    if options.output:
        write_table(results.drop(columns="params"), options)


def _peers_worth_the_wait(data: Training, options: Namespace) -> dict[str, Any]:
    width = PlainNumbers(options.categorical).fit(data.X).transform(data.X.iloc[:1]).shape[1]
    rows, fits = len(data.X) * (1 - 1 / max(options.cv, 2)), options.cv * len(options.levels)
    chosen = {}
    for peer in peers(options.task, options.class_weight):
        seconds = fits * peer.seconds(rows, width) if peer.seconds else 0
        if seconds > _LONGEST_WAIT and not options.all_peers:
            say(
                f"Leaving out the {peer.name}, which might take {seconds / 60:,.0f} minutes on a table of "
                "this size. Add --all-peers to run it."
            )
        else:
            chosen[peer.name] = make_pipeline(PlainNumbers(options.categorical), peer.model)
    return chosen
