"""Tables to and from files. Rows keep the numbers that a spreadsheet shows."""

import re
import sys
import warnings
from argparse import Namespace
from collections.abc import Iterable

import pandas as pd

from .._common.atomic_file import replacing

_LAYOUT_HINT = "Check --sep, and use --skip-rows if the header is not the first line."
_FORMULA = re.compile(r"(?![-+][\d.,]*\Z)\s*[=+\-@]")  # a bare sign or a signed number is harmless


def _is_parquet(path: str) -> bool:
    return path.lower().endswith((".parquet", ".pq"))


def read_table(options: Namespace, text: Iterable[str], verbatim: Iterable[str] = ()) -> pd.DataFrame:
    """Return the rows that are not blank. `text` columns never become numbers, nor `verbatim` ones gaps."""
    try:
        table = _read_parquet(options) if _is_parquet(options.data) else _read_csv(options, text, verbatim)
    except ImportError as error:
        raise ImportError(f"Parquet needs pyarrow: pip install 'rockelm[parquet]'. ({error})") from error
    except UnicodeError as error:
        raise ValueError(
            f"{options.data} is not {options.encoding} text ({error}). Give its --encoding, "
            "such as cp1252 or utf-16. Save a workbook as CSV first."
        ) from error
    except (ValueError, EOFError, pd.errors.ParserWarning) as error:
        hint = "" if _is_parquet(options.data) else _LAYOUT_HINT
        raise ValueError(f"Cannot read {options.data}: {str(error).strip().rstrip('.')}. {hint}") from error
    return table.dropna(how="all")


def _read_parquet(options: Namespace) -> pd.DataFrame:
    table = pd.read_parquet(options.data)
    return table.set_axis(pd.RangeIndex(1, len(table) + 1, name="row")).rename(columns=str)


def _read_csv(options: Namespace, text: Iterable[str], verbatim: Iterable[str]) -> pd.DataFrame:
    with warnings.catch_warnings(action="error", category=pd.errors.ParserWarning):
        table = pd.read_csv(
            options.data,
            sep=options.sep,
            decimal=options.decimal,
            encoding=options.encoding,
            skiprows=options.skip_rows,
            dtype=dict.fromkeys(text, str),
            converters=dict.fromkeys(verbatim, _verbatim),
            na_values="?",
            skipinitialspace=True,
            skip_blank_lines=False,
            index_col=False,
            low_memory=False,
        )
    for name in table.columns:
        if pd.api.types.infer_dtype(table[name]) == "string":
            table[name] = table[name].str.strip()
    first = options.skip_rows + 2
    return table.set_axis(pd.RangeIndex(first, first + len(table), name="row"))


def _verbatim(cell: str) -> str | None:
    """Keep pandas from reading "NA" as a gap, with a space that is stripped again."""
    return f" {cell}" if cell.strip() else None


def require_columns(table: pd.DataFrame, names: Iterable[str], path: str) -> None:
    if missing := [name for name in names if name not in table]:
        found = ", ".join(repr(name[:60]) for name in table.columns[:12]) + ", ..." * (table.shape[1] > 12)
        hint = "" if _is_parquet(path) else _LAYOUT_HINT
        raise ValueError(f"{path} has no column {missing[0]!r}. Its header has {found or 'nothing'}. {hint}")
    if table.empty:
        raise ValueError(f"{path} has no rows below its header.")


def write_table(table: pd.DataFrame, options: Namespace) -> None:
    """Write to the output file, or to standard output, in the dialect of the input."""
    if options.output and _is_parquet(options.output):
        with replacing(options.output) as file:
            table.to_parquet(file, index=False)
        return
    texts = {str(name): table[name].map(_as_text) for name in table.select_dtypes(exclude=["number", "bool"])}
    dialect = {"sep": options.sep, "decimal": options.decimal, "lineterminator": "\n", "index": False}
    if options.output:
        with replacing(options.output) as file:
            table.assign(**texts).to_csv(file, encoding=options.encoding, **dialect)
    else:
        table.assign(**texts).to_csv(sys.stdout, **dialect)


def _as_text(cell: object) -> object:
    """A leading apostrophe stops a spreadsheet from running a cell as a formula."""
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
