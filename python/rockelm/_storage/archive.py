"""The archive: its members, its version and its limits."""

import json
import os
import zipfile
from functools import cache
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from .. import __version__
from .._common.atomic_file import replacing
from .._common.types import Array
from .codec import Writer, read

FORMAT_VERSION = 3
MOST_BYTES = 8 << 30
MOST_JSON_BYTES = 64 << 20
_MANIFEST = "model.json"


def save(model: Any, path: str | os.PathLike[str], *, audit: bool = False) -> None:
    """Write a fitted rockelm estimator to one file, which every later release can open.

    If writing fails, a file already at `path` is left as it was.

    Parameters
    ----------
    model : estimator
        A fitted rockelm estimator, without a callable loss or a part from another library.
    path : str or path
        Where to write.
    audit : bool, default=False
        Keep a self-tuning model's per-row values: the audit, which holds the training index and targets,
        `cv_predictions_`, and the rows that `rockelm.plot.backtest` shows.
    """
    writer = Writer(keeps_rows=audit)
    tree = writer.write(model, "the model")
    check_is_fitted(model)
    manifest = {"format": "rockelm", "format_version": FORMAT_VERSION, "written_by": __version__}
    text = json.dumps(manifest | {"model": tree}, allow_nan=False)
    _check_size(len(text), sum(array.nbytes + 128 for array in writer.arrays))
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(_MANIFEST), text)
        for number, array in enumerate(writer.arrays):
            with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array, allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Any:
    """Return the estimator that `save` wrote to `path`. No code in the file is run.

    Raises
    ------
    ValueError
        If the file is damaged, inconsistent, too large, from a newer release, or not a rockelm model.
    """
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as archive:
                return _read_model(archive)
        except zipfile.BadZipFile as error:
            raise ValueError(f"{path} is truncated, damaged or not a rockelm model: {error}.") from error
        except ValueError as error:
            raise ValueError(f"Cannot load {path}: {error}") from error
        except Exception as error:  # arbitrary bytes can trip zipfile, json and NumPy in many ways
            raise ValueError(f"Cannot load {path}: its contents are malformed ({error!r}).") from error


def _check_size(json_bytes: int, array_bytes: int) -> None:
    if json_bytes > MOST_JSON_BYTES or array_bytes > MOST_BYTES:
        raise ValueError(
            f"The model has {array_bytes:,} bytes of arrays and {json_bytes:,} of JSON. "
            f"The limits are {MOST_BYTES:,} and {MOST_JSON_BYTES:,}."
        )


def _read_model(archive: zipfile.ZipFile) -> Any:
    sizes = {member.filename: member.file_size for member in archive.infolist()}
    if _MANIFEST not in sizes:
        raise ValueError(f"It is not a rockelm model: it has no {_MANIFEST}.")
    _check_size(sizes.pop(_MANIFEST), sum(sizes.values()))
    manifest = json.loads(archive.read(_MANIFEST))
    if not isinstance(manifest, dict) or manifest.get("format") != "rockelm":
        raise ValueError("It is not a rockelm model.")
    if manifest["format_version"] > FORMAT_VERSION:
        raise ValueError(
            f"It has format {manifest['format_version']}, and rockelm {__version__} reads formats up to "
            f"{FORMAT_VERSION}. Upgrade rockelm."
        )

    @cache
    def array(number: int) -> Array:
        with archive.open(f"{number}.npy") as member:
            values: Array = np.lib.format.read_array(member, allow_pickle=False)
            if member.read(1):  # reaching the end also checks the CRC
                raise ValueError(f"{number}.npy holds more data than its shape says.")
        return values

    model = read(manifest["model"], array, manifest["format_version"])
    if not isinstance(model, BaseEstimator) or not hasattr(model, "n_features_in_"):
        raise ValueError("It holds no fitted estimator.")
    return model
