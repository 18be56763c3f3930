"""Run named experiments, print their tables as Markdown, and put them in the documentation on request."""

import argparse
import re
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import pandas as pd

DOCS = Path(__file__).parents[1] / "docs"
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


def _publish(name: str, result: Any) -> None:
    if not isinstance(result, pd.DataFrame):
        result.savefig(DOCS / "images" / f"{name}.png", dpi=90, metadata={"Software": None})
        return
    block = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    for page in DOCS.glob("*.md"):
        page.write_text(block.sub(lambda _: f"{markdown(result)}\n", page.read_text("utf-8")), "utf-8")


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
                    _publish(name, result)
        except (OSError, ValueError) as error:  # such as a data set that is not at hand
            failed.append(f"{chosen} stopped: {error}")
        print(f"\n{chosen}: {time.perf_counter() - start:.0f} s", flush=True)
    if failed:
        parser.exit(1, "\n".join([*failed, ""]))
