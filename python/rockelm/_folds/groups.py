"""Which rows are held out together, because they would otherwise vouch for each other."""

from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from .._common.lookup import Lookup
from .._common.training_set import TrainingSet
from .._common.types import Array
from .._table.copies import mix

_MOST_JOINED = 0.5  # of the rows. A larger group would leave too few to train on when it is held out.


def _no_keys() -> Array:
    return np.empty(0, np.uint64)


@dataclass(frozen=True)
class Regrouping:
    """A new group for each of some keys."""

    keys: Lookup = field(default_factory=lambda: Lookup(_no_keys()))
    groups: Array = field(default_factory=_no_keys)

    def __call__(self, keys: Array, groups: Array) -> Array:
        places, regrouped = self.keys(keys), groups.copy()
        regrouped[places >= 0] = self.groups[places[places >= 0]]
        return regrouped


@dataclass(frozen=True)
class Grouping:
    """A group is a row's copies or, where the user gave groups, those that copies connect."""

    common: Lookup  # hashes of the rows that recur as separate cases
    has_groups: bool = False
    joined: Regrouping = field(default_factory=Regrouping)  # by the user's group
    moved: Regrouping = field(default_factory=Regrouping)  # by the row's hash

    def __call__(self, data: TrainingSet, hashes: Array) -> Array:
        if data.groups is not None:
            return self.moved(hashes, self.joined(data.groups, data.groups))
        groups, separate = hashes.copy(), np.flatnonzero(self.common(hashes) >= 0)
        groups[separate] = mix(hashes[separate], np.asarray(data.positions)[separate])
        return groups

    @classmethod
    def joining(cls, common: Lookup, hashes: Array, groups: Array) -> Self:
        """Join the groups that share a copied row.

        Where that would chain most of the table together, the groups stay apart and the copies of each
        row move to one of them.
        """
        group, names = pd.factorize(groups, sort=True)
        row, distinct = pd.factorize(hashes)
        owner = np.full(len(distinct), len(names))
        np.minimum.at(owner, row, group)
        shared = np.flatnonzero((owner[row] != group) & (common(hashes) < 0))
        links = sparse.coo_array(
            (np.ones(len(shared)), (owner[row[shared]], group[shared])), (len(names),) * 2
        )
        component = connected_components(links, directed=False)[1]

        is_too_large = (np.bincount(component[group]) > _MOST_JOINED * len(groups))[component]
        leader = np.unique(component, return_index=True)[1][component]
        joining = np.flatnonzero((leader != np.arange(len(names))) & ~is_too_large)
        moving = np.unique(row[shared[is_too_large[group[shared]]]])
        joined = Regrouping(Lookup(names[joining]), names[leader[joining]])
        return cls(common, True, joined, Regrouping(Lookup(distinct[moving]), names[owner[moving]]))


def refuse_groups_that_are_classes(groups: Array, labels: Array) -> None:
    """A class that lies in one group is never in training while its rows are predicted."""
    is_confined = pd.Series(groups).groupby(labels).transform("nunique") == 1
    if is_confined.mean() > 0.5 and (groups != groups[0]).any():
        raise ValueError(
            "Most rows belong to a class that occurs in one group alone, so a fit without that group cannot "
            "predict them. groups should name subjects, such as patients, and not the classes."
        )
