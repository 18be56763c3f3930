"""Records and estimators from their parts."""

from typing import Any

from .._common.parameters import check_parameters
from .checks import Parts, check_parts
from .schema import SCHEMA, class_named


def build(name: str, parts: Parts, parameters: dict[str, Any] | None = None) -> Any:
    """Return what the current format calls `name`, once its parts have been checked."""
    kind, entry = class_named(name), SCHEMA[name]
    if parts or entry.kind:  # an estimator may be unfitted
        check_parts(name, parts)
    state = {entry.attribute(part): value for part, value in parts.items()}
    if entry.kind:
        return kind(**state)
    estimator = kind(**parameters or {})
    check_parameters(estimator)
    vars(estimator).update(state)
    return estimator
