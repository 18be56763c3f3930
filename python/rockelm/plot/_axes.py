"""What all pictures share."""

from matplotlib import pyplot
from matplotlib.axes import Axes

MARKERS = "osD^vP*X"
NEUTRAL = "0.6"


def new_axes(ax: Axes | None, x_label: object, y_label: object) -> Axes:
    ax = ax or pyplot.subplots(layout="constrained")[1]
    ax.set(xlabel=plain(x_label), ylabel=plain(y_label))
    return ax


def plain(name: object) -> str:
    """Keep matplotlib from reading a name as mathematics, or hiding it for a leading underscore."""
    text = str(name).replace("$", r"\$")
    return f" {text}" if text.startswith("_") else text
