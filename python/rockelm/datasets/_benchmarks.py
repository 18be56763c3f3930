"""Public benchmark sets, from a local folder or OpenML."""

import os
from pathlib import Path

import pandas as pd
from sklearn.datasets import fetch_openml

from .._common.types import Array

_OPENML_IDS = {
    "australian": 40981,
    "banana": 1460,
    "breast-w": 15,
    "credit-a": 29,
    "heart": 53,
    "hepatitis": 55,
    "ilpd": 1480,
    "ionosphere": 59,
    "musk": 1116,
    "pima": 37,
    "qsar": 1494,
    "sonar": 40,
    "spambase": 44,
    "splice": 46,
    "usps": 41082,
    "vote": 56,
    "wdbc": 1510,
    "wholesale": 1511,
    "wilt": 40983,
}
_IDENTIFIERS = ["ID", "molecule_name", "conformation_name", "Instance_name"]
# OpenML's Wholesale has an eighth feature. The original seven are the region and six kinds of spending.
_FEATURES = {"wholesale": [f"V{number}" for number in range(1, 8)]}
_SUFFIX = ".csv.gz"


def load_benchmark(name: str, folder: str | os.PathLike[str] | None = None) -> tuple[Array, Array]:
    """Return a benchmark set's features, with NaN for missing values, and its labels.

    Parameters
    ----------
    name : str
        The set's name, such as "wdbc".
    folder : path, optional
        Holds ``NAME.csv.gz`` files with a header, numeric features and a column ``target``. The default
        is the environment variable ``ROCKELM_DATA``. A set that is not there is fetched from OpenML, if
        OpenML has it, and its categorical columns become integer codes.
    """
    folder = folder or os.environ.get("ROCKELM_DATA")
    if folder and not Path(folder).is_dir():
        raise FileNotFoundError(f"The benchmark folder {folder} does not exist.")
    local = (
        {path.name.removesuffix(_SUFFIX): path for path in Path(folder).glob(f"*{_SUFFIX}")} if folder else {}
    )
    if name in local:
        return _read(local[name])
    if name in _OPENML_IDS:
        return _fetch(name)
    raise ValueError(
        f"Unknown benchmark {name!r}. Choose from {sorted({*local, *_OPENML_IDS})}, "
        f"or give a folder (or set ROCKELM_DATA) that holds {name}{_SUFFIX}."
    )


def _read(path: Path) -> tuple[Array, Array]:
    try:
        table = pd.read_csv(path)
        return table.drop(columns="target").to_numpy(float), table["target"].to_numpy()
    except (KeyError, ValueError, OSError, EOFError) as error:
        raise ValueError(f"{path} is not a gzipped CSV of numbers with a column 'target': {error}") from error


def _fetch(name: str) -> tuple[Array, Array]:
    try:
        frame, target = fetch_openml(data_id=_OPENML_IDS[name], as_frame=True, return_X_y=True, n_retries=1)
    except OSError as error:
        raise OSError(
            f"Could not fetch {name!r} from OpenML ({error}). Check the network, or put {name}{_SUFFIX} "
            "in a folder and set ROCKELM_DATA to it."
        ) from error
    frame = frame[_FEATURES.get(name, frame.columns)].drop(columns=_IDENTIFIERS, errors="ignore")
    for column in frame.select_dtypes("category"):
        frame[column] = frame[column].cat.codes.where(frame[column].notna())
    return frame.to_numpy(float), target.to_numpy()
