"""Annotators' votes, from columns of the data or from a file of their own."""

from argparse import Namespace

import pandas as pd

from .._audit.answers import positions_in
from .._crowd.votes import LONG_COLUMNS
from .._table.kinds.numerals import Notation
from .header import locate
from .reading import companion, read_table
from .targets import read_targets


def read_votes(columns: pd.DataFrame, options: Namespace) -> pd.DataFrame:
    """Return a long table. `columns` has the data's rows, and the annotators' columns if it holds any."""
    if columns.columns.empty:
        options = companion(options.votes[0], options)
        table = read_table(options, LONG_COLUMNS)
        votes = table[locate(table.columns, LONG_COLUMNS, options.data)].set_axis(LONG_COLUMNS, axis=1)
        try:
            votes = votes.assign(row=columns.index[positions_in(votes, columns.index)])
        except ValueError as error:
            finding = f"Cannot use {options.data}, whose 'row' must run from {columns.index[0]}"
            raise ValueError(f"{finding}, as in an audit. {str(error).partition('. ')[0]}.") from error
    else:
        cells = columns.astype(object).rename_axis(columns="annotator").stack(future_stack=True)
        votes = cells.rename("label").reset_index()
        votes.index = [f"{row} of {name!r}" for row, name in cells.index]  # for messages
    votes = votes[votes["label"].notna() & (votes["label"] != "?")]
    labels = read_targets(votes["label"], Notation(), options)
    return votes.loc[labels.index].assign(label=labels)
