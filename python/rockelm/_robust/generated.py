"""The generated features of a fitted model, in the user's names."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import pandas as pd

from .._common.types import Array
from .._fit.predictor import Predictor
from .._layers.trees import Trees
from .._table.encoding import Encoding
from .._table.reader import Reader
from .._table.target_encoding import TargetEncoding


def generated_features(predictor: Predictor, names: Array) -> pd.DataFrame:
    """Return those that some tree splits on, with the most used first."""
    numbers, codes = _operand_names(predictor.reader, names)
    splits, folds, n_splits = Counter[str](), defaultdict(set), 0
    for fold, member in enumerate(predictor.members):
        for trees in (layer.scorer for layer in member.layers if isinstance(layer.scorer, Trees)):
            expressions = [""] * len(numbers) + list(_expressions(member.encoding, numbers, codes))
            n_splits += trees.splits[1:, :, 0].size  # the first tree is a constant
            for column, count in Counter(trees.splits[1:, :, 0].ravel().tolist()).items():
                splits[expressions[column]] += count
                folds[expressions[column]].add(fold)
    found = [(text, len(folds[text]), count / n_splits) for text, count in splits.most_common() if text]
    table = pd.DataFrame(found, columns=["expression", "folds", "share"])
    return table.astype({"folds": int, "share": float})


def _operand_names(reader: Reader, names: Array) -> tuple[list[str], list[str]]:
    written = [text if (text := str(name)).isidentifier() else f"`{text}`" for name in names]
    pairs = zip(reader.all_columns, written, strict=True)
    numbers = [each for column, name in pairs for each in column.number_names(name)]
    return numbers, [written[j] for j in reader.code_origins]


def _expressions(encoding: Encoding, numbers: Sequence[str], codes: Sequence[str]) -> Iterator[str]:
    """Yield a text for each column of `Features.coded`. It is empty for those that every category gets."""

    def columns(each: TargetEncoding) -> str:
        return ", ".join([numbers[j] for j in each.numbers] + [codes[j] for j in each.codes])

    yield from [""] * len(encoding.tree_level_counts)
    for each in encoding.statistics:
        if isinstance(each, TargetEncoding) and len(each.codes) != 1:
            yield from [f"mean(target by {columns(each)})"] * (len(each.spread) - 1)
            yield f"count({columns(each)})"
        else:
            yield from [""] * len(each.spread)
    for each in encoding.crosses:
        yield from [f"mean(residual by {columns(each)})"] * len(each.spread)
    yield from encoding.formulas.expressions(numbers, codes)
