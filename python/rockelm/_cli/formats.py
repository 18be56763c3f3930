"""What a file's name says about its format."""

import bz2
import gzip
import lzma
import zlib
from importlib.util import find_spec
from pathlib import Path

COMPRESSIONS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
DAMAGED = ValueError, EOFError, gzip.BadGzipFile, zlib.error, lzma.LZMAError  # what a broken file raises
NO_RESULT = "#UNCALCULATED!"  # stands for a workbook's formula that has no stored result
_FORMATS = {".parquet": "parquet", ".pq": "parquet", ".xlsx": "excel", ".xlsm": "excel"}
_PACKAGES = {"parquet": ["pyarrow"], "excel": ["openpyxl", "python_calamine"]}


def format_of(path: str) -> str:
    """Return "parquet", "excel" or "csv"."""
    return _FORMATS.get(Path(path).suffix.lower(), "csv")


def is_page(path: str) -> bool:
    return Path(path).suffix.lower() in (".html", ".htm")


def read_bytes(path: str) -> bytes:
    compression = COMPRESSIONS.get(Path(path).suffix.lower())
    return (compression.decompress if compression else bytes)(Path(path).read_bytes())


def require_extra(kind: str) -> None:
    if absent := [package for package in _PACKAGES.get(kind, []) if find_spec(package) is None]:
        raise ImportError(f"{kind.title()} files need {absent[0]}: pip install 'rockelm[{kind}]'.")
