"""Watches the rows that a model is asked to predict for changes since training."""

import warnings
from dataclasses import dataclass

import numpy as np

from .._common.records import Records
from .._common.training_set import take_rows
from .._common.types import Array, Table
from .._table.drift import ColumnProfiles, Drift
from .._table.kinds.base import mapped
from .._table.kinds.category import UNSEEN
from .._table.kinds.spelling import spell
from .._table.reader import Cells, as_frame
from .._table.swaps import swap_columns, used_columns
from .background import Background
from .predictor import Predictor

LEAST_ROWS = 10  # fewer cannot show a change
WATCHED_ROWS = 2000  # of a batch: enough for a severe change, and quick beside its prediction
_SWAPPED_ROWS, _MOST_TRIED = 200, 30  # to see whether a column matters, and the most such columns
_MATTERS = 0.05  # of the predictions' deviation, by which a column's change moves them
_FINDINGS = {
    "missing": "far more of its cells are missing",
    "unseen": "many of its texts have no word that the model knows",
    "out_of_range": "many of its values lie outside their old range",
    "shift": "its values have shifted far",
}


@dataclass(frozen=True)
class Monitor:
    predictor: Predictor
    profiles: ColumnProfiles
    background: Background
    time: int | None  # the position of the time column, which moves on

    def drift(self, X: Table, cells: Cells) -> Drift:
        return self.profiles.compare(cells, self.predictor.reader, self._blanks(X, cells), self.time)

    def warn(self, X: Table, cells: Cells) -> None:
        """The text has no figures, so that Python shows it once however many batches follow."""
        if len(cells) > 2 * WATCHED_ROWS:
            X, cells = scattered_rows(X, WATCHED_ROWS), cells.take(_spread(len(cells), WATCHED_ROWS))
        severe, reader = self.drift(X, cells).severe, self.predictor.reader
        severe[reader.code_origins[severe[reader.code_origins] == "unseen"]] = ""  # the reader warns of those
        for position in np.flatnonzero(severe)[:_MOST_TRIED].tolist():
            if self._matters(position, cells):
                name = as_frame(take_rows(X, slice(1))).columns.tolist()[position]
                warnings.warn(
                    f"Column {name!r} has changed since training, enough to affect the predictions: "
                    f"{_FINDINGS[severe[position]]}. Check its source and its units.",
                    stacklevel=2,
                )

    def _matters(self, position: int, cells: Cells) -> bool:
        """Give the background rows this column's new cells, and see how far their predictions move."""
        predictor, count = self.predictor, min(len(self.background.cells), _SWAPPED_ROWS)
        usual, new = (
            self.background.cells.take(slice(count)),
            cells.take(np.arange(count) * len(cells) // count),
        )
        columns = used_columns(predictor.reader, usual)
        changed = swap_columns(
            predictor.reader, new, usual, columns, np.tile(columns == position, (count, 1))
        )
        before, after = predictor.responses(usual), predictor.responses(changed)
        size = np.abs(before).max() + 1e-300
        return bool(
            np.sum(((after - before) / size) ** 2)
            > _MATTERS**2 * count * np.sum(np.var(before / size, axis=0))
        )

    def _blanks(self, X: Table, cells: Cells) -> Array:
        """Return each column's share of empty cells, where it has levels or words."""
        reader, blanks = self.predictor.reader, np.zeros(X.shape[1])
        unsure = set(np.unique(reader.word_origins).tolist())
        for position, codes in zip(reader.code_origins.tolist(), cells.codes.T, strict=True):
            code = reader.columns[position].code("")
            blanks[position] = np.count_nonzero(codes == code) / len(codes)
            if code == UNSEEN and blanks[position]:
                unsure.add(position)
        for position in unsure:
            blanks[position] = mapped(as_frame(X).iloc[:, position], lambda cell: not spell(cell)).mean()
        return blanks


def scattered_rows(X: Table, most: int) -> Table:
    """Return up to `most` rows from all over the table."""
    if X.shape[0] <= most:
        return X
    return take_rows(X.frame() if isinstance(X, Records) else X, _spread(X.shape[0], most))


def _spread(n_rows: int, count: int) -> Array:
    return np.sort(np.random.default_rng(0).choice(n_rows, count, replace=False))
