"""rockelm beside its peers."""

import re

import numpy as np
import pandas as pd
import pytest

from cli.tables import REGRESSION, amounts, csv
from rockelm._cli.arguments import parse
from rockelm._cli.comparison import _peers_worth_the_wait
from rockelm._cli.inputs import Training

COMPARE = "compare data.csv --target kind --cv 2 --levels 0.1 -o out.csv"


def test_every_peer_runs_on_a_mixed_table(run):
    output = run(f"{COMPARE} --class-weight balanced", csv())
    results = pd.read_csv("out.csv")
    assert results["model"].nunique() == 4
    assert results["error"].isna().all()
    assert results["accuracy"].min() > 0.45
    assert output.startswith("Accuracy over 2 folds")
    for title, score in [("AUC", "auc"), ("Log loss", "log_loss")]:
        ours = results.loc[results["model"] == "rockelm", score].mean()
        assert re.search(rf"(?s){title}.*?data.csv +0.1 +(\S+)", output)[1] == f"{ours:.3f}"


def test_a_numeric_target_has_peers_of_its_own(run):
    assert "Mean absolute error" in run(f"{COMPARE} {REGRESSION}", csv(amounts()))
    results = pd.read_csv("out.csv")
    assert {"rockelm", "tuned SVR", "random forest", "boosted trees"} <= set(results["model"])
    assert results["r2"].notna().all()


def test_groups_stay_in_one_fold(run):
    rng, subject = np.random.default_rng(0), np.arange(240) // 6
    frame = pd.DataFrame(rng.normal(size=(40, 3))[subject], columns=list("abc"))
    run(f"{COMPARE} --groups who", csv(frame.assign(who=subject, kind=subject % 2)))
    assert pd.read_csv("out.csv")["accuracy"].max() < 0.75


@pytest.mark.parametrize(
    ("rows", "flags", "left_out"), [(1_000, "", []), (20_000, "", ["tuned SVC"]), (20_000, "--all-peers", [])]
)
def test_a_peer_that_would_take_minutes_is_left_out_by_name(rows, flags, left_out, capsys):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, 5)))
    options = parse(f"compare data.csv --target kind {flags}".split())
    chosen = _peers_worth_the_wait(Training(X, None, None, None, None), options)
    assert re.findall("Leaving out the (.*?),", capsys.readouterr().err) == left_out
    assert sorted([*chosen, *left_out]) == ["boosted trees", "random forest", "tuned SVC"]
