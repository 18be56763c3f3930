"""The rockelm command: its arguments, and how it ends."""

import argparse
import os
import sys
import warnings
from typing import Any, NoReturn

from .. import __version__

_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See {self.prog} --help.\n")


def _reading() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("reading a CSV or Excel file").add_argument
    add("--sep", default=",", type=_separator, help=r"the separator, such as ';' or '\t' (default ',')")
    add("--decimal", default=".", help="the decimal mark (default '.')")
    add("--thousands", default="", metavar="MARK", help="the thousands separator, such as ',' (default none)")
    add("--encoding", default="utf-8", help="such as cp1252 or utf-16 (default utf-8)")
    add("--skip-rows", default=0, type=int, metavar="N", help="lines above the header, such as a title")
    return parser


def _separator(text: str) -> str:
    separator = text.replace(r"\t", "\t")
    if len(separator) != 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not one character")
    return separator


def _training() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, parents=[_reading()])
    parser.add_argument("data", help="a CSV or .xlsx file with a header, or a .parquet file")
    parser.add_argument("--target", required=True, metavar="COLUMN", help="the column of labels")
    parser.add_argument("--drop", **_COLUMNS, help="columns to leave out, such as identifiers")
    parser.add_argument("--categorical", **_COLUMNS, help="columns whose numbers are codes, not amounts")
    parser.add_argument("--keep", **_COLUMNS, help="columns to leave out, but copy to the audit's output")
    parser.add_argument("--skip-unlabelled", action="store_true", help="leave out rows without a label")
    parser.add_argument("--seed", type=int, default=0, help="the random seed (default 0)")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(prog="rockelm", description="Classifiers for messy tables.")
    parser.add_argument("--version", action="version", version=f"rockelm {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=parents)

    command("demo", "compare with an SVC on clean and corrupted real data")
    fit = command("fit", "fit a RobustELMClassifier and save it", _training())
    fit.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")
    predict = command("predict", "predict each row's label with a saved model", _reading())
    predict.add_argument("model", help="a file from 'rockelm fit' or rockelm.save")
    predict.add_argument("data", help="a CSV, .xlsx or .parquet file with the model's columns, in any order")
    predict.add_argument("--keep", **_COLUMNS, help="columns to copy to the output, such as identifiers")
    audit = command("audit", "list the rows whose label is probably wrong", _training())
    compare = command("compare", "cross-validate rockelm and its peers, with added noise", _training())
    compare.add_argument("--noise", choices=["labels", "gaussian", "outliers", "missing"], default="labels")
    compare.add_argument("--levels", nargs="+", type=float, default=[0, 0.2], help="(default 0 0.2)")
    compare.add_argument("--cv", type=int, default=5, help="the number of folds (default 5)")
    compare.add_argument("--n-jobs", type=int, help="the number of processes")
    for each in (predict, audit, compare):
        each.add_argument(
            "-o", "--output", metavar="FILE", help="a CSV, .xlsx or .parquet file for the results"
        )
    return parser


def _report(kind: str, message: object) -> None:
    line = " ".join(str(message).split()).replace("categorical_features", "--categorical")
    print(f"rockelm: {kind}: {line}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> int:
    parser = _parser()
    options = parser.parse_args(arguments)
    if options.command != "demo" and options.thousands == options.decimal:
        parser.error("--thousands and --decimal must differ")
    try:
        from .commands import run  # imported late, so that --help is quick

        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_, **__: _report("warning", message)
            run(options)
        sys.stdout.flush()
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except KeyboardInterrupt:
        return 130
    except Exception as error:
        _report("error", error if isinstance(error, ValueError | OSError | ImportError) else repr(error))
        return 1
    return 0
