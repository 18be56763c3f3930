"""What a file's name says about its format."""

from importlib.util import find_spec
from pathlib import Path

_FORMATS = {".parquet": "parquet", ".pq": "parquet", ".xlsx": "excel"}
_PACKAGES = {"parquet": "pyarrow", "excel": "openpyxl"}


def format_of(path: str) -> str:
    """Return "parquet", "excel" or "csv"."""
    return _FORMATS.get(Path(path).suffix.lower(), "csv")


def is_page(path: str) -> bool:
    return Path(path).suffix.lower() in (".html", ".htm")


def require_extra(kind: str) -> None:
    if kind in _PACKAGES and find_spec(_PACKAGES[kind]) is None:
        raise ImportError(f"{kind.title()} files need {_PACKAGES[kind]}: pip install 'rockelm[{kind}]'.")
