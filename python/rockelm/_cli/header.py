"""Which row is the header, and the names in it."""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any, NamedTuple

from .._table.kinds.base import listed, quoted
from .._table.kinds.spelling import NUMERAL, plain, spell

LAYOUT_HINT = "Check --sep, --sheet and --skip-rows."
_TOP_ROWS = 100  # among which the header is sought
_FULL_TABLE = 20  # rows: more do not make a sheet likelier to be the table
_MOST_ROWS = 2  # a title and the header. A name in more rows is also a value, as "spam" may be.


class Candidate(NamedTuple):
    """A sheet, or a text under one separator, from its likeliest header on."""

    n_found: int  # of the names that were sought
    size: int  # in cells
    first: int  # the header's row, counted from 1
    rows: Iterator[list[Any]]


def _key(name: Any) -> str:
    return " ".join(plain(spell(name)).casefold().split())


def find_header(rows: Iterable[list[Any]], names: Collection[str], skip_rows: int | None) -> Candidate:
    rows, sought = islice(rows, skip_rows, None), set(map(_key, names))
    top = list(islice(rows, _TOP_ROWS)) or [[]]
    keys = [set(map(_key, set(row))) - {""} for row in top]
    telling = {name for name in sought if sum(name in row for row in keys) <= _MOST_ROWS}
    widest = max(map(len, keys))

    def rank(row: int) -> tuple[int, int]:
        """A title may hold a name too, but has fewer words. Without a name, take the first full row."""
        n_found, n_words = len(telling & keys[row]), sum(not NUMERAL.fullmatch(key) for key in keys[row])
        return n_found, n_words if n_found else 2 * len(keys[row]) > widest

    row = max(range(len(top)), key=rank) if skip_rows is None else 0
    size = len(keys[row]) * min(len(top) - row, _FULL_TABLE)
    return Candidate(len(sought & keys[row]), size, (skip_rows or row) + 1, chain(top[row:], rows))


def likeliest(found: dict[str, Candidate]) -> list[str]:
    """A cover, a summary or a list of the columns may hold one name too, but is far smaller."""
    most, largest = max((each.n_found, each.size) for each in found.values())
    best = [label for label, each in found.items() if each.n_found == most]
    return [label for label in best if most > 1 or 2 * found[label].size >= largest]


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
            shown = listed([quoted(each) for each in alike or header], 12)
            raise ValueError(f"{path} has no column {name!r}. Its header has {shown}. {LAYOUT_HINT}")
        found += alike
    return found
