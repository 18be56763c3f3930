"""Which row is the header, and the names in it."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, NamedTuple

from .._table.kinds.base import quoted
from .._table.kinds.spelling import NUMERAL, plain, spell

LAYOUT_HINT = "Check --sep, --sheet and --skip-rows."
TOP_ROWS = 100  # among which the header is sought
_FULL_TABLE = 20  # rows: more do not make a sheet likelier to be the table
_MOST_ROWS = 2  # a title and the header. A name in more rows is also a value, as "spam" may be.


class Header(NamedTuple):
    row: int  # counted from 0
    n_found: int  # of the names that were sought
    size: int  # of the table below


def _key(name: Any) -> str:
    return " ".join(plain(spell(name)).casefold().split())


def find_header(
    tables: Mapping[str, Iterable[Sequence[Any]]], names: Collection[str], skip_rows: int | None
) -> dict[str, int]:
    """Return the header's row in each of the sheets, or under each of the separators, that fit best."""
    found = {label: _header(rows, set(map(_key, names)), skip_rows) for label, rows in tables.items()}
    # A cover, a summary or a list of the columns may hold one name too, but is far smaller than the table.
    most, largest = max((header.n_found, header.size) for header in found.values())
    best = {label: header for label, header in found.items() if header.n_found == most}
    return {label: header.row for label, header in best.items() if most > 1 or 2 * header.size >= largest}


def _header(rows: Iterable[Sequence[Any]], sought: set[str], skip_rows: int | None) -> Header:
    first = skip_rows or 0
    top = [set(map(_key, set(row))) - {""} for row in islice(rows, first, first + TOP_ROWS)] or [set()]
    telling = {name for name in sought if sum(name in row for row in top) <= _MOST_ROWS}
    widest = max(map(len, top))

    def rank(row: int) -> tuple[int, int]:
        """A title may hold a name too, but has fewer words. Without a name, take the first full row."""
        n_found, n_words = len(telling & top[row]), sum(not NUMERAL.fullmatch(key) for key in top[row])
        return n_found, n_words if n_found else 2 * len(top[row]) > widest

    row = max(range(len(top)), key=rank) if skip_rows is None else 0
    return Header(first + row, len(sought & top[row]), len(top[row]) * min(len(top) - row, _FULL_TABLE))


def header_names(cells: Iterable[Any]) -> list[str]:
    positions: dict[str, int] = {}
    for position, cell in enumerate(cells):
        name = spell(cell).strip() or f"Unnamed: {position}"
        if positions.setdefault(name, position) != position:
            places = f"numbers {positions[name] + 1} and {position + 1}"
            raise ValueError(f"{quoted(name)} heads two columns, {places}. Rename one")
    return list(positions)


def locate(header: Collection[str], names: Iterable[str], path: str) -> list[str]:
    """Return each name as the header spells it, which may be in another letter case."""
    found = []
    for name in map(str.strip, names):
        alike = [name] if name in header else [each for each in header if _key(each) == _key(name)]
        if len(alike) != 1:
            listed = ", ".join(map(quoted, islice(alike or header, 12))) + ", ..." * (
                len(alike or header) > 12
            )
            raise ValueError(f"{path} has no column {name!r}. Its header has {listed}. {LAYOUT_HINT}")
        found += alike
    return found
