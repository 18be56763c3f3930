"""The review's picture: which classes are confused, or how far values lie from those expected."""

import numpy as np

from .._common.types import Array
from .audit import LIKELY, NOT_LISTED, POSSIBLE, Audit
from .markup import Markup, as_text, join, tag

_MOST_CLASSES = 12  # that fit across a page
_MOST_DOTS = 800  # of each verdict
_SIDE, _LEFT, _TOP = 300, 84, 12  # the plot's size and margins, in pixels


def confusion(audit: Audit, classes: Array) -> Markup:
    """Return a shaded table that counts the listed rows by recorded and suggested class."""
    listed = audit.verdicts != NOT_LISTED
    given, suggested = audit.given[listed], audit.suggested[listed]
    involved = np.bincount(np.r_[given, suggested], minlength=len(classes))
    shown = np.sort(np.argsort(-involved, kind="stable")[:_MOST_CLASSES])
    counts = np.array([np.bincount(suggested[given == k], minlength=len(classes))[shown] for k in shown])
    names = [as_text(name, 40) for name in classes[shown]]

    heading = tag("tr", tag("td"), tag("th", "looks like", colspan=str(len(shown)), class_="axis"), tag("td"))
    columns = [tag("th", name, scope="col") for name in names]
    rows = [tag("tr", tag("th", "recorded as", class_="axis"), *columns, tag("th", "listed", class_="axis"))]
    for k, name, row in zip(shown, names, counts, strict=True):
        cells = [_shaded(count, counts.max()) for count in row]
        share = f"{np.count_nonzero(given == k):,} of {np.count_nonzero(audit.given == k):,}"
        rows.append(tag("tr", tag("th", name, scope="row"), *cells, tag("td", share, class_="note")))
    table = tag("div", tag("table", heading, *rows, class_="confusion"), class_="wide")
    if len(shown) == len(classes):
        return table
    note = f"These are the {len(shown)} most confused of {len(classes):,} labels."
    return join([table, tag("p", note, class_="note")])


def _shaded(count: int, most: int) -> Markup:
    if count == 0:
        return tag("td", class_="count")
    depth = 0.1 + 0.9 * count / most
    style = f"background:rgba(166,52,27,{depth:.2f});color:{'#fff' if depth > 0.6 else 'inherit'}"
    return tag("td", f"{count:,}", class_="count", style=style)


def scatter(audit: Audit) -> Markup:
    """Return an SVG plot of recorded against expected values. A dot beyond the axes sits on their edge."""
    usual = np.r_[audit.suggested, audit.given[audit.verdicts == NOT_LISTED]]
    low, high = np.nanpercentile(usual, [0.1, 99.9])
    margin = 0.15 * (high - low) or 1.0

    def pixels(values: Array) -> Array:
        return np.asarray(_SIDE * np.clip((values - low + margin) / (high - low + 2 * margin), 0, 1))

    parts = [_svg("rect", width=_SIDE, height=_SIDE), _svg("line", x1=0, y1=_SIDE, x2=_SIDE, y2=0)]
    for place, (verdict, name) in enumerate(
        [(NOT_LISTED, "unlisted"), (POSSIBLE, "possible"), (LIKELY, "likely")]
    ):
        rows = np.flatnonzero((audit.verdicts == verdict) & np.isfinite(audit.suggested))
        rows = rows[:: len(rows) // _MOST_DOTS + 1]
        centres = zip(pixels(audit.suggested[rows]), _SIDE - pixels(audit.given[rows]), strict=True)
        key = _svg("circle", cx=_SIDE + 24, cy=50 - 20 * place, r=4)
        parts.append(tag("g", *(_svg("circle", cx=x, cy=y, r=2.5) for x, y in centres), key, class_=name))
        parts.append(_label(name, _SIDE + 34, 54 - 20 * place, "start"))
    ticks = _ticks(low - margin, high + margin)
    for value, at in zip(ticks, pixels(ticks), strict=True):
        parts += [
            _label(as_text(value), at, _SIDE + 16, "middle"),
            _label(as_text(value), -6, _SIDE - at + 4, "end"),
        ]
    parts.append(_label("expected from the other columns", _SIDE / 2, _SIDE + 36, "middle"))
    parts.append(tag("g", _label("recorded", -_SIDE / 2, 14 - _LEFT, "middle"), transform="rotate(-90)"))
    width, height = _LEFT + _SIDE + 110, _TOP + _SIDE + 44
    box = f"{-_LEFT} {-_TOP} {width} {height}"
    return tag(
        "svg", *parts, viewBox=box, width=str(width), role="img", aria_label="Recorded against expected"
    )


def _ticks(low: float, high: float) -> Array:
    """Return up to five round numbers between `low` and `high`."""
    least_step = (high - low) / 5
    steps = 10 ** np.floor(np.log10(least_step)) * np.array([2, 5, 10, 20])
    step = steps[steps > least_step][0]
    return np.asarray(step * np.arange(int(np.ceil(low / step)), int(np.floor(high / step)) + 1))


def _svg(name: str, **lengths: float) -> Markup:
    return tag(name, **{key: f"{length:.1f}" for key, length in lengths.items()})


def _label(text: str, x: float, y: float, anchor: str) -> Markup:
    return tag("text", text, x=f"{x:.1f}", y=f"{y:.1f}", text_anchor=anchor)
