"""Files that are replaced whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import BinaryIO
from uuid import uuid4


def _check_place(path: str | os.PathLike[str]) -> None:
    if Path(path).is_dir():
        raise IsADirectoryError(f"Cannot write {path}: it is a folder.")
    if not Path(path).parent.is_dir():
        raise FileNotFoundError(f"Cannot write {path}: its folder does not exist.")


def check_writable(path: str | os.PathLike[str]) -> None:
    """Refuse now what could not be written once the work is done."""
    _check_place(path)
    if Path(path).exists() and not os.access(path, os.W_OK):
        raise PermissionError(f"Cannot write {path}: it is read-only.")
    if Path(path).is_file() or not Path(path).exists():
        try:
            TemporaryFile(dir=Path(path).resolve().parent).close()
        except OSError as error:
            raise OSError(f"Cannot write {path}: its folder takes no new file ({error.strerror}).") from error


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a new file that takes the place of `path` if the block ends without an error."""
    _check_place(path)
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe cannot be replaced
        with open(path, "wb") as file:
            yield file
        return
    target = Path(path).resolve()
    draft = target.with_name(f".rockelm-{uuid4().hex}")
    try:
        with draft.open("xb") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
