"""An audit's sheet, read back once someone has filled in its `corrected` column."""

import warnings
from argparse import Namespace
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import Any, NoReturn

import numpy as np
import pandas as pd

from .._table.kinds.base import quoted
from .._table.kinds.spelling import meaning, spell
from .cells import number_cells
from .inputs import Training
from .reading import read_table, require_columns
from .sheet import fingerprints
from .writing import inert_text, open_descriptor, say, separator_for, without_controls

_SAME_VALUE = 1e-5  # relative: a spreadsheet saves only the digits that it shows
_MOST_NAMED = 10  # classes in a message


def corrected_targets(data: Training, options: Namespace) -> pd.Series:
    """Return the targets with the sheet's corrections. All its rows must match, filled in or not."""
    is_numeric = options.task == "regression"
    reading = _reading(options.corrections, options)
    sheet = read_table(reading, text=["row", "fingerprint"] + ([] if is_numeric else ["given", "corrected"]))
    require_columns(sheet, ["row", "given", "corrected"], reading.data)
    try:
        rows = _data_rows(sheet["row"], data.y.index)
        read = _values if is_numeric else _labels
        corrections = read(sheet, data.y.loc[rows].set_axis(sheet.index), data.y, reading)
        if "fingerprint" in sheet:
            _check_fingerprints(sheet, fingerprints(data.cells.loc[rows], options))
        corrections = _one_for_each_row(corrections, rows)
    except ValueError as error:
        raise ValueError(f"Cannot apply {reading.data} to {options.data}. {error}") from error
    if corrections.empty:
        warnings.warn(f"{reading.data} has nothing in its column 'corrected'.", stacklevel=1)
        return data.y
    y = data.y.copy()
    y.loc[corrections.index] = corrections.astype(y.dtype)
    say(f"Corrected {(y != data.y).sum():,} of the {len(sheet):,} rows in {reading.data}.")
    return y


def protect_corrections(options: Namespace) -> None:
    """Refuse to write over a sheet that someone has filled in."""
    if not Path(options.output).is_file() or open_descriptor(options.output) is not None:
        return
    sheet = pd.DataFrame()
    with suppress(ValueError, OSError):
        sheet = read_table(_reading(options.output, options), text=["corrected"])
    if "corrected" in sheet and len(_filled(sheet["corrected"])):
        raise ValueError(f"{options.output} holds corrections, which would be lost. Choose another name.")
    with open(options.output, "rb") as file:
        if "corrected" not in sheet and b"fingerprint" in file.readline():  # saved again in another dialect
            raise ValueError(
                f"{options.output} may hold corrections, which would be lost. Choose another name."
            )


def _reading(path: str, options: Namespace) -> Namespace:
    """A sheet is read in the dialect in which the audit writes it."""
    return Namespace(**vars(options) | {"data": path, "sep": separator_for(path, options), "skip_rows": 0})


def _filled(cells: pd.Series) -> pd.Series:
    texts = cells.dropna().astype(object).map(spell)
    return texts[texts != ""]


def _data_rows(cells: pd.Series, known: pd.Index) -> pd.Series:
    rows = cells.astype(object).map(lambda cell: meaning(spell(cell)))
    for line, row in rows[~rows.isin(known)].items():
        _mismatch(line, f"names row {quoted(spell(row))}, which is not a labelled row of the data")
    return rows.astype(int)


def _values(sheet: pd.DataFrame, recorded: pd.Series, _: pd.Series, reading: Namespace) -> pd.Series:
    given = number_cells(sheet["given"], reading)
    _check_given(sheet, recorded, np.isclose(given, recorded, rtol=_SAME_VALUE, atol=0))
    values = number_cells(sheet["corrected"], reading)
    for line, text in _filled(sheet["corrected"][values.isna()]).items():
        raise ValueError(f"Its row {line} has the correction {quoted(text)}. Give a number, or clear it.")
    return values.dropna()


def _labels(sheet: pd.DataFrame, recorded: pd.Series, y: pd.Series, reading: Namespace) -> pd.Series:
    def key(label: object) -> str | float:
        """Return what is left of a label that was written out, opened, typed again and saved."""
        text = without_controls(spell(label)).replace(reading.decimal, ".")
        return meaning(" ".join(text.replace("'", "").casefold().split()))

    pairs = list(zip(sheet["given"].tolist(), recorded.tolist(), strict=True))
    _check_given(sheet, recorded, np.array([key(given) == key(label) for given, label in pairs], bool))
    is_respelled = not all(_is_written_as(label, spell(given)) for given, label in pairs)
    classes, alike = y.drop_duplicates().tolist(), defaultdict(list)
    for label in classes:
        alike[key(label)].append(label)

    labels = {}
    for line, text in _filled(sheet["corrected"]).items():
        place, candidates = f"Its row {line} has the correction {quoted(text)}", alike[key(text)]
        if not candidates:
            raise ValueError(f"{place}, which is none of the classes: {_listed(classes)}.")
        if len(candidates) > 1:
            exact = [label for label in candidates if _is_written_as(label, text)]
            if is_respelled or len(exact) != 1:
                raise ValueError(
                    f"{place}, which could be any of {_listed(candidates)}. Type it exactly so in a sheet "
                    "from -o NAME.xlsx, where labels keep their spelling."
                )
            warnings.warn(
                f"The classes {_listed(candidates)} look alike, and a spreadsheet may turn one into another. "
                "The corrections are taken as they are spelled.",
                stacklevel=1,
            )
            candidates = exact
        labels[line] = candidates[0]
    return pd.Series(labels, dtype=object)


def _is_written_as(label: object, text: str) -> bool:
    return text in (spell(label), inert_text(spell(label)))


def _listed(labels: list[Any]) -> str:
    names = sorted(quoted(spell(label)) for label in labels)
    return ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)


def _check_given(sheet: pd.DataFrame, recorded: pd.Series, agrees: Any) -> None:
    for line in sheet.index[~agrees]:
        row, given, found = (spell(cells[line]) for cells in (sheet["row"], sheet["given"], recorded))
        _mismatch(line, f"says that row {row} was given {quoted(given)}, but the data has {quoted(found)}")


def _check_fingerprints(sheet: pd.DataFrame, expected: list[str]) -> None:
    """With few classes, the label alone would often match by chance after the rows have moved."""
    found = _filled(sheet["fingerprint"])
    for line in found.index[found != pd.Series(expected, sheet.index)[found.index]]:
        raise ValueError(
            f"Its row {line} was written for other cells than row {sheet['row'][line]} of the data now has. "
            "Use the file that was audited or, if that row was only edited, clear its fingerprint."
        )


def _one_for_each_row(corrections: pd.Series, rows: pd.Series) -> pd.Series:
    """Return the corrections by the data's rows, in place of the sheet's."""
    pairs = pd.DataFrame({"row": rows.loc[corrections.index], "target": corrections}).drop_duplicates()
    for line, row in pairs["row"][pairs["row"].duplicated()].items():
        raise ValueError(f"Its row {line} corrects row {row} again, to something else. Keep one of the two.")
    return pairs.set_index("row")["target"]


def _mismatch(line: int, finding: str) -> NoReturn:
    raise ValueError(f"Its row {line} {finding}. Use the file and the --target that were audited.")
