"""Several annotators' real votes, and rounds of checking real errors."""

import warnings

import numpy as np
import pandas as pd
from joblib import Parallel, delayed

from rockelm import CrowdClassifier, RobustELMClassifier

from ..report import Results, Scope
from .mixed_data import names, read

VOTES = {"1 vote": 1, "3 votes": 3, "all votes": np.inf}
_ROUNDS, _CHECKED_SHARE, _MOST_ROWS = 3, 0.03, 3000


def _voted(name: str, title: str) -> dict[str, float | str]:
    warnings.filterwarnings("ignore", "Column ")
    X, votes = read("crowds", name), read("crowds", f"{name}.votes").sample(frac=1, random_state=0)
    truth, votes = X.pop("target"), votes[votes.groupby("row").cumcount() < VOTES[title]]
    majority = (
        votes.groupby("row")["label"]
        .agg(lambda labels: labels.value_counts(sort=False).idxmax())
        .reindex(X.index)
    )
    found = CrowdClassifier(random_state=0).fit(X, votes).consensus_
    train = X.sample(frac=2 / 3, random_state=0)
    test = X.drop(train.index)
    from_votes = CrowdClassifier(random_state=0).fit(train, votes[votes["row"].isin(train.index)])
    from_majority = RobustELMClassifier(random_state=0).fit(train, majority[train.index])
    return {
        "votes": title,
        "the majority's accuracy": (majority == truth).mean(),
        "the consensus's accuracy": (found["label"] == truth).mean(),
        "its mean quality": found["quality"].mean(),
        "mean absolute gap between those two": abs(
            found["quality"].mean() - (found["label"] == truth).mean()
        ),
        "new rows, trained on the majority": from_majority.score(test, truth[test.index]),
        "new rows, trained on the votes": from_votes.score(test, truth[test.index]),
    }


def crowds(scope: Scope) -> Results:
    sets = [name for name in names(scope, "crowds") if not name.endswith(".votes")]
    results = pd.DataFrame(Parallel(-1)(delayed(_voted)(name, title) for name in sets for title in VOTES))
    yield "crowds", 100 * results.groupby("votes", sort=False).mean().T.rename_axis("%")


def _checked(name: str, tells: bool) -> dict[str, float]:
    X = read("real-noise", name).sample(frac=1, random_state=1, ignore_index=True)[:_MOST_ROWS]
    y, truth, done = X.pop("noisy"), X.pop("target"), np.zeros(len(X), bool)
    for turn in range(_ROUNDS + 1):
        given = (y, truth[done]) if tells else (y.mask(done, truth), None)
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            model = RobustELMClassifier(random_state=0).fit(X, given[0], checked=given[1])
        if turn < _ROUNDS:
            done[np.argsort(model.label_quality_ + 2 * done)[: round(_CHECKED_SHARE * len(X))]] = True
    return {
        "checked rows that were wrong": (y != truth)[done].mean(),
        "checked rows that are listed again": X.index[done].isin(model.label_issues().index).mean(),
        "error of `noise_rate_`, points": abs(model.noise_rate_ - ((y != truth) & ~done).mean()),
    }


def rounds(scope: Scope) -> Results:
    sets = [name for name in names(scope, "real-noise") if name not in ("air_co", "movie_ratings")]
    table = {
        title: pd.DataFrame(Parallel(-1)(delayed(_checked)(name, tells) for name in sets)).mean()
        for title, tells in {"corrections written into `y`": False, "`checked`": True}.items()
    }
    yield "rounds", 100 * pd.DataFrame(table).rename_axis("%")
