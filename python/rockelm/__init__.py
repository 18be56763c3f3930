"""Models for tables with wrong labels, outliers, noisy features and missing values."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ._common.versions import show_versions as show_versions
    from ._crowd.classifier import CrowdClassifier as CrowdClassifier
    from ._kernel.binary_tree import BinaryTreeClassifier as BinaryTreeClassifier
    from ._kernel.hyperspheres import QHSVM as QHSVM
    from ._kernel.hyperspheres import THSVM as THSVM
    from ._kernel.pin_svm import PinSVM as PinSVM
    from ._kernel.svdd import SVDD as SVDD
    from ._layers.hidden_layer import HiddenLayer as HiddenLayer
    from ._onnx import to_onnx as to_onnx
    from ._robust.classifier import RobustELMClassifier as RobustELMClassifier
    from ._robust.regressor import RobustELMRegressor as RobustELMRegressor
    from ._robust.review import review as review
    from ._robust.shap import to_shap as to_shap
    from ._storage.archive import load as load
    from ._storage.archive import save as save
    from ._table.soft_scaler import SoftScaler as SoftScaler
    from ._twin.general import TwinELM as TwinELM
    from ._twin.hinge import CL1FTELM as CL1FTELM
    from ._twin.hinge import FTELM as FTELM
    from ._twin.hinge import TELM as TELM
    from ._twin.hinge import TWSVM as TWSVM
    from ._twin.smooth import CWTELM as CWTELM
    from ._twin.smooth import FRTELM as FRTELM
    from ._twin.smooth import SFRSTELM as SFRSTELM
    from ._uncertain.elm import UncertainELM as UncertainELM
    from ._uncertain.ensemble import SelectiveEnsemble as SelectiveEnsemble
    from ._uncertain.imputer import EMImputer as EMImputer

__version__ = "0.3.0"

# Names load on first use, so that a program pays only for the models it runs.
_EXPORTS = {
    "_layers.hidden_layer": ["HiddenLayer"],
    "_robust.classifier": ["RobustELMClassifier"],
    "_robust.regressor": ["RobustELMRegressor"],
    "_crowd.classifier": ["CrowdClassifier"],
    "_robust.review": ["review"],
    "_robust.shap": ["to_shap"],
    "_onnx": ["to_onnx"],
    "_table.soft_scaler": ["SoftScaler"],
    "_twin.general": ["TwinELM"],
    "_twin.hinge": ["TELM", "FTELM", "CL1FTELM", "TWSVM"],
    "_twin.smooth": ["SFRSTELM", "FRTELM", "CWTELM"],
    "_kernel.binary_tree": ["BinaryTreeClassifier"],
    "_kernel.hyperspheres": ["QHSVM", "THSVM"],
    "_kernel.pin_svm": ["PinSVM"],
    "_kernel.svdd": ["SVDD"],
    "_uncertain.elm": ["UncertainELM"],
    "_uncertain.ensemble": ["SelectiveEnsemble"],
    "_uncertain.imputer": ["EMImputer"],
    "_storage.archive": ["save", "load"],
    "_common.versions": ["show_versions"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
_SUBMODULES = ["dask", "datasets", "evaluation", "noise", "plot"]

__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return import_module(f"{__name__}.{name}")
    if name in _MODULE_OF:
        return getattr(import_module(f"{__name__}.{_MODULE_OF[name]}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
