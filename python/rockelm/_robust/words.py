"""Which words of a text move its row's prediction."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import sparse

from .._common.types import Array
from .._fit.predictor import Predictor
from .._table.kinds.spelling import spell
from .._table.kinds.text import TextColumn
from .._table.reader import Cells


def word_effects(predictor: Predictor, table: pd.DataFrame, outputs: Array, top: int) -> pd.DataFrame:
    """Return each row's strongest words: its prediction, less what it would be without the word."""
    reader, found = predictor.reader, []
    texts = [(j, column) for j, column in enumerate(reader.columns) if isinstance(column, TextColumn)]
    if not texts:
        raise ValueError("The model has no column of text. See columns_.")
    cells = reader(table)
    for row, output in enumerate(outputs):
        own, effects = cells.take(np.array([row])), []
        whole = predictor.responses(own)[0, output]
        for position, column in texts:
            words, rest = column.without_each_word(spell(table.iloc[row, position]))
            if words:
                without = predictor.responses(_with_words(own, rest, reader.word_origins == position))
                effects += [
                    (row, table.columns[position], *pair)
                    for pair in zip(words, whole - without[:, output], strict=True)
                ]
        found += sorted(effects, key=lambda each: -abs(each[-1]))[:top]
    frame = pd.DataFrame(found, columns=["row", "column", "word", "effect"])
    return frame.set_axis(table.index[frame.pop("row").astype(int)])


def _with_words(row: Cells, words: sparse.csr_array, is_replaced: Array) -> Cells:
    """Return a copy of the row for each row of `words`, which take the place of one column's."""
    copies, (first, last) = row.take(np.zeros(words.shape[0], np.intp)), np.flatnonzero(is_replaced)[[0, -1]]
    assert copies.words is not None
    parts = [copies.words[:, :first], words, copies.words[:, last + 1 :]]
    return replace(copies, words=sparse.csr_array(sparse.hstack(parts, format="csr")))
