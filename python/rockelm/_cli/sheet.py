"""How results are tied to the file's rows: by number, by the kept columns and by a fingerprint."""

import zlib
from argparse import Namespace
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from .._audit.display import as_text
from .._audit.page import document
from .._audit.review_data import ReviewData
from .._table.kinds.numerals import Notation, read_text
from .._table.kinds.spelling import meaning, spell
from .inputs import Training
from .predictions import PROBABILITY_DECIMALS

_SURE_DIGITS = 10  # on which any two readers of a number agree


def with_rows_and_kept(results: pd.DataFrame, kept: pd.DataFrame) -> pd.DataFrame:
    """Return the rows' numbers, the results and then the kept columns, renamed where a name is taken."""
    results = results.rename_axis("row").reset_index()
    renamed = kept.rename(columns={name: f"{name}_kept" for name in results})
    return results.join(renamed.loc[results["row"]].reset_index(drop=True))


def audit_sheet(issues: pd.DataFrame, data: Training, options: Namespace) -> pd.DataFrame:
    """Add an empty column for someone to fill in: one of text for labels, so that "01" stays as typed."""
    sheet = issues.round({"quality": PROBABILITY_DECIMALS}).assign(
        corrected=np.nan if options.task == "regression" else "",
        fingerprint=fingerprints(data, issues.index),
    )
    return with_rows_and_kept(sheet, data.kept)


def fingerprints(data: Training, chosen: pd.Index | pd.Series) -> list[str]:
    """Return a checksum of each row, which depends neither on the order of columns nor on their notation."""
    rows = (row.dropna() for _, row in data.cells.loc[chosen].sort_index(axis=1).astype(object).iterrows())
    texts = ("\n".join(filter(None, (_canonical(cell, data.notation) for cell in row))) for row in rows)
    return [f"x{zlib.crc32(text.encode()):08x}" for text in texts]  # no spreadsheet takes it for a number


def _canonical(cell: object, notation: Notation) -> str:
    """Spell a cell alike whether it was read as text or as a number. A missing value becomes ""."""
    mark = notation.decimal or notation.likely or "."
    text = spell(read_text(cell, mark) if isinstance(cell, str) else cell)
    value = meaning(text)
    return " ".join(value.split()) if isinstance(value, str) else f"{value:.{_SURE_DIGITS}g}"


def page_of(found: ReviewData, data: Training, options: Namespace) -> str:
    """Name each row by its number and its kept cells, as in "17 (id: A-204)"."""
    rows = np.r_[found.cells.index, *found.conflicts, *(each.rows for each in found.outlying_cells)].tolist()
    kept = data.kept.iloc[rows].astype(object)
    names = [
        f"{number} ({', '.join(f'{name}: {as_text(cell)}' for name, cell in cells.items())})"
        for number, cells in kept.iterrows()
    ]
    checksums = dict(
        zip(found.suspects.tolist(), fingerprints(data, data.X.index[found.suspects]), strict=True)
    )
    row_names = dict(zip(rows, names, strict=True)) if len(kept.columns) else {}
    return document(
        replace(found, source=Path(options.data).name, row_names=row_names, fingerprints=checksums)
    )
