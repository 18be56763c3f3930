"""An audit's sheet, read back once someone has filled in its `corrected` column."""

import warnings
from argparse import Namespace

import numpy as np
import pandas as pd

from .._audit import answers
from .._common.types import Array
from .cells import file_notation
from .header import locate
from .inputs import Training
from .reading import companion, read_table
from .sheet import fingerprints
from .writing import say


def checked_targets(data: Training, options: Namespace) -> Array | None:
    """Return each row's answer in any of the sheets, or None. All their rows must match, filled in or not."""
    if not options.corrections:
        return None
    checked = np.full(len(data.X), None)
    for path in options.corrections:
        sheet = read_table(companion(path, options), answers.COLUMNS)
        headers = locate(sheet.columns, answers.COLUMNS, path)
        sheet = sheet.rename(columns=dict(zip(headers, answers.COLUMNS, strict=True)))
        try:
            positions = answers.positions_in(sheet, data.X.index)
            recorded = data.y.to_numpy()[positions] if data.votes is None else None
            classes = None if options.task == "regression" else data.y.drop_duplicates().tolist()
            found = answers.read_answers(sheet, recorded, classes, file_notation(sheet, options))
            if "fingerprint" in sheet:
                _check_fingerprints(sheet, fingerprints(data, data.X.index[positions]))
            answers.add_answers(checked, found, pd.Series(positions, sheet.index))
        except ValueError as error:
            raise ValueError(f"Cannot apply {path} to {options.data}. {error}") from error
        if found.empty:
            warnings.warn(f"{path} has nothing in its column 'corrected'.", stacklevel=1)
    rows = np.flatnonzero(pd.notna(checked))
    report = f"{len(rows):,} rows were checked"
    if data.votes is None:
        report += f", and {np.sum(checked[rows] != data.y.to_numpy()[rows]):,} corrected"
    say(f"{report}.")
    return checked


def _check_fingerprints(sheet: pd.DataFrame, expected: list[str]) -> None:
    """With few classes, the label alone would often match by chance after the rows have moved."""
    found = answers.filled(sheet["fingerprint"])
    for line in found.index[found != pd.Series(expected, sheet.index)[found.index]]:
        raise ValueError(
            f"Its row {line} was written for other cells than row {sheet['row'][line]} of the data now has. "
            "Use the file that was audited or, if that row was only edited, clear its fingerprint."
        )
