"""Run named experiments, print their tables as Markdown, and put them in the documentation on request."""

import argparse
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

DOCS = Path(__file__).parents[1] / "docs"
_MARKER = re.compile(r"<!-- (\S+) -->")
Item = TypeVar("Item")
Results: TypeAlias = Iterator[tuple[str, Any]]  # names, each with a frame or a matplotlib figure


@dataclass(frozen=True)
class Scope:
    """A quick run takes the first data set, two folds and no tuning."""

    quick: bool

    def some(self, items: Sequence[Item]) -> list[Item]:
        return list(items[:1] if self.quick else items)

    def folds(self, count: int) -> int:
        return 2 if self.quick else count

    def grids(self, grids: dict[str, Any]) -> dict[str, Any]:
        return {} if self.quick else grids


def markdown(table: pd.DataFrame) -> str:
    table = table.reset_index()
    cells = table.map(lambda cell: f"{cell:.1f}" if isinstance(cell, float) else str(cell))
    lines = [map(str, table.columns), ["---"] * table.shape[1], *cells.to_numpy()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def pages() -> list[Path]:
    return [*sorted(DOCS.parent.glob("*.md")), *sorted(DOCS.glob("*.md"))]


def marked_tables(page: Path) -> dict[str, str]:
    """Return the text between each ``<!-- name -->`` and its ``<!-- end -->``, which must pair up."""
    parts, tables = _MARKER.split(page.read_text("utf-8")), {}
    names, texts = parts[1::2], parts[2::2]
    for name, text, closing in zip_longest(names[::2], texts[::2], names[1::2]):
        if name == "end":
            raise ValueError(f"{page.name} has an <!-- end --> that closes nothing.")
        if closing != "end":
            raise ValueError(f"{page.name} has no <!-- end --> for <!-- {name} -->.")
        if name in tables:
            raise ValueError(f"{page.name} has <!-- {name} --> twice.")
        tables[name] = text
    return tables


def _publish_table(name: str, table: pd.DataFrame) -> None:
    marker = f"<!-- {name} -->"
    homes = [page for page in pages() if marker in page.read_text("utf-8")]
    if len(homes) != 1:
        raise ValueError(f"{marker} must be on one page, and is on {len(homes)} pages.")
    [page] = homes
    old = marked_tables(page)[name]
    page.write_text(page.read_text("utf-8").replace(marker + old, f"{marker}\n{markdown(table)}\n"), "utf-8")


def _publish(name: str, result: Any) -> list[str]:
    """Return what went wrong, if anything: a fault in a page must not cost the rest of a long run."""
    try:
        if isinstance(result, pd.DataFrame):
            _publish_table(name, result)
        else:
            result.savefig(DOCS / "images" / f"{name}.png", dpi=90, metadata={"Software": None})
    except ValueError as error:
        return [f"{name} is not in the documentation: {error}"]
    return []


def main(experiments: Sequence[Callable[[Scope], Results]], arguments: list[str] | None = None) -> None:
    named = {experiment.__name__: experiment for experiment in experiments}
    parser = argparse.ArgumentParser(epilog="Set ROCKELM_DATA to a folder of NAME.csv.gz files.")
    parser.add_argument("--only", nargs="+", choices=named, default=list(named))
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--quick", action="store_true", help=Scope.__doc__)
    mode.add_argument("--update-docs", action="store_true", help="rewrite the tables and pictures in docs/")
    options, failed = parser.parse_args(arguments), []
    for chosen in options.only:
        start = time.perf_counter()
        try:
            for name, result in named[chosen](Scope(options.quick)):
                if isinstance(result, pd.DataFrame):
                    print(f"\n## {name}\n\n{markdown(result)}", flush=True)
                if options.update_docs:
                    failed += _publish(name, result)
        except (OSError, ValueError) as error:  # such as a data set that is not at hand
            failed.append(f"{chosen} stopped: {error}")
        print(f"\n{chosen}: {time.perf_counter() - start:.0f} s", flush=True)
    if failed:
        parser.exit(1, "\n".join([*failed, ""]))
