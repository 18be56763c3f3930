"""The demo's generated table: subscribers, and whether they leave."""

import numpy as np
import pandas as pd

# What each level or remark adds to the log odds of leaving.
_PLANS = {"monthly": 2.0, "yearly": 0.0, "two-year": -2.0}
_REMARKS = {
    "asked how to cancel": 3.0,
    "was charged twice": 2.0,
    "says the line keeps dropping": 2.0,
    "mentioned a cheaper offer": 1.0,
    "changed the billing address": 0.0,
    "asked for an invoice": 0.0,
    "reset the password": 0.0,
    "added a second line": -2.0,
    "thanked the engineer": -2.0,
    "recommended us to a friend": -3.0,
}
_CONTACTS = ["Phoned and", "Wrote in and", "Came to the shop and", "Opened a chat and"]
_REGIONS = ["north", "east", "south", "west"]  # which tell nothing
_MISSING_SHARE = 0.1


def subscribers(n_rows: int, seed: int) -> tuple[pd.DataFrame, pd.Series]:
    """The outcome has a curve, a step, an interaction and chance in it, so that it suits no one model."""
    rng = np.random.default_rng(seed)
    remarks = [rng.choice(list(_REMARKS), 2, replace=False) for _ in range(n_rows)]
    X = pd.DataFrame(
        {
            "plan": rng.choice(list(_PLANS), n_rows),
            "region": rng.choice(_REGIONS, n_rows),
            "months": rng.geometric(1 / 24, n_rows),
            "fee": rng.lognormal(np.log(40), 0.4, n_rows).round(2),
            "outages": rng.poisson(1.5, n_rows),
            "note": [f"{rng.choice(_CONTACTS)} {first}, then {second}" for first, second in remarks],
        }
    )
    log_odds = (
        X["plan"].map(_PLANS)
        + [sum(_REMARKS[remark] for remark in pair) for pair in remarks]
        - 1.5 * np.log(X["months"] / 8)
        + 3 * (X["outages"] >= 3)
        + (X["plan"] == "monthly") * (X["fee"] - 40) / 6
    )
    leaves = log_odds + rng.logistic(size=n_rows) > 0
    return X.mask(rng.random(X.shape) < _MISSING_SHARE), leaves.map({True: "leaves", False: "stays"})
