"""Labels that may be spellings of one class."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import combinations
from typing import Any

import numpy as np

from .._common.types import Array
from .._table.kinds.spelling import meaning, plain, spell
from .display import as_text

_SIMILAR = 0.75  # the share of a label's letters that a typo keeps
_RARE = 0.1  # the most rows of a typo, as a share of the label's
_MOST_LABELS = 300  # the commonest. All pairs of them are compared.


def look_alikes(classes: Array, given: Array) -> list[list[tuple[str, int]]]:
    """Return pairs of labels that may be one, each with its number of rows."""
    counts = np.bincount(given, minlength=len(classes))
    return [
        [(as_text(classes[k]), counts[k]) for k in pair] for pair in _alike_pairs(classes.tolist(), counts)
    ]


def label_key(label: str) -> str | float:
    """Return what labels share that differ only in case, spacing, final marks or the spelling of a number."""
    return meaning(re.sub(r"[\s_]+|(?<=\w)-(?=[^\W\d])|[.!]+$|,0*$", "", plain(label).casefold()))


def _alike_pairs(labels: list[Any], counts: Array) -> Iterator[tuple[int, int]]:
    texts = [plain(spell(label)).casefold().strip() for label in labels]
    keys = list(map(label_key, texts))
    for common, rare in combinations(np.argsort(-counts, kind="stable")[:_MOST_LABELS], 2):
        pair = texts[common], texts[rare]
        may_be_typo = counts[rare] < _RARE * counts[common] and not re.search(r"\d", "".join(pair))
        if keys[common] == keys[rare] or (may_be_typo and SequenceMatcher(None, *pair).ratio() >= _SIMILAR):
            yield common, rare
