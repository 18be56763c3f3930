"""The commands' arguments."""

import argparse
from contextlib import suppress
from typing import Any, NoReturn

from .. import __version__

_COLUMNS: dict[str, Any] = {"nargs": "+", "action": "extend", "default": [], "metavar": "COLUMN"}
_FILES: dict[str, Any] = _COLUMNS | {"metavar": "FILE"}
_DEMO_PAGE = "rockelm-demo.html"
_LOSSES = ("auto", "squared_error", "poisson", "gamma", "tweedie")
_THRESHOLD_METRICS = ("f1", "balanced_accuracy")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See {self.prog} --help.\n")


def parse(arguments: list[str] | None) -> argparse.Namespace:
    parser = _parser()
    options = parser.parse_args(arguments)
    if getattr(options, "decimal", None) and options.thousands == options.decimal:
        parser.error("--thousands and --decimal must differ")
    if hasattr(options, "task"):
        if (options.target is None) == (not options.votes):
            parser.error(
                "give either --target or --votes" if options.command != "compare" else "--target is required"
            )
        needs_amounts = options.loss or options.exposure
        if needs_amounts and options.task == "classification":
            parser.error("--loss and --exposure are for amounts, not for --task classification")
        options.task = options.task or ("regression" if needs_amounts else "classification")
        if options.votes and (options.task == "regression" or options.robustness is not None):
            parser.error("--votes is for classes, and takes no --robustness")
    if getattr(options, "task", None) == "regression" and (options.class_weight or options.threshold):
        parser.error("--class-weight and --threshold are for classes, not for --task regression")
    return options


def _separator(text: str) -> str:
    separator = text.replace(r"\t", "\t")
    if len(separator) != 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not one character")
    return separator


def _count(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number, 0 or more")
    return int(text)


def _share(text: str, alternatives: str = "") -> float:
    with suppress(ValueError):
        if 0 < float(text) < 1:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number between 0 and 1{alternatives}")


def _threshold(text: str) -> float | str:
    return text if text in _THRESHOLD_METRICS else _share(text, f", {' or '.join(_THRESHOLD_METRICS)}")


def _reading() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False)
    add = parser.add_argument_group("reading a CSV or Excel file").add_argument
    add("--sep", type=_separator, help=r"the separator, such as ';' or '\t' (default: the header's)")
    add("--decimal", choices=[".", ","], metavar="MARK", help="'.' or ',' (default: as the numbers show)")
    add(
        "--thousands",
        choices=list(",. '"),
        metavar="MARK",
        help="',' or '.', which settles what 1,524 or 1.524 means",
    )
    add("--encoding", default="utf-8", help="such as cp1252 or utf-16 (default utf-8)")
    add("--skip-rows", type=_count, metavar="N", help="rows above the header (default: found by the names)")
    add("--sheet", metavar="NAME", help="a workbook's sheet (default: the visible one that holds the names)")
    return parser


def _training() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(add_help=False, parents=[_reading()])
    parser.set_defaults(threshold=None, exposure=None, votes=[])
    add = parser.add_argument
    add("data", help="a CSV or .xlsx file with a header, or a .parquet file")
    add("--target", metavar="COLUMN", help="the column to predict")
    add(
        "--task",
        choices=["classification", "regression"],
        help="whether the target holds classes (the default) or amounts",
    )
    add("--drop", **_COLUMNS, help="columns to leave out, such as identifiers")
    add("--categorical", **_COLUMNS, help="columns whose numbers are codes, not amounts")
    add("--keep", **_COLUMNS, help="columns to leave out, but copy to the audit's output")
    add("--groups", metavar="COLUMN", help="each row's patient or customer, whose rows share a fold")
    add(
        "--time",
        metavar="COLUMN",
        help="when each row happened: tunes for later rows, and compare splits by it",
    )
    add("--increasing", **_COLUMNS, help="columns that may only raise the prediction, or the second class")
    add("--decreasing", **_COLUMNS, help="columns that may only lower it")
    add("--loss", choices=_LOSSES, help="of a regression (default auto); it implies --task regression")
    add("--class-weight", choices=["balanced"], help="make every class count alike, however rare")
    add("--robustness", type=float, metavar="R", help="how far to down-weight suspect targets, from 0 to 1")
    add(
        "--effort",
        choices=["low", "medium", "high"],
        default="medium",
        help="more is slower and more accurate",
    )
    add("--time-limit", type=float, metavar="SECONDS", help="keep the best model that is fitted by then")
    add("--skip-unlabelled", action="store_true", help="leave out rows without a label")
    add("--seed", type=int, default=0, help="the random seed (default 0)")
    return parser


def _parser() -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = _Parser(prog="rockelm", description="Models for messy tables.")
    parser.add_argument("--version", action="version", version=f"rockelm {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    def command(name: str, summary: str, *parents: argparse.ArgumentParser) -> argparse.ArgumentParser:
        return commands.add_parser(name, help=summary, description=summary, parents=parents)

    demo = command("demo", "fit, score and audit messy tables, beside boosted trees")
    demo.add_argument(
        "-o",
        "--output",
        default=_DEMO_PAGE,
        metavar="PAGE",
        help=f"the review to write (default {_DEMO_PAGE})",
    )

    fit = command("fit", "fit a model, save it and print its out-of-fold scores", _training())
    fit.add_argument("-o", "--output", required=True, metavar="MODEL", help="the model file to write")

    predict = command("predict", "predict each row's label or value with a saved model", _reading())
    predict.add_argument("model", help="a file from 'rockelm fit' or rockelm.save")
    predict.add_argument("data", help="a CSV, .xlsx or .parquet file with the model's columns, in any order")
    predict.add_argument("--keep", **_COLUMNS, help="columns to copy to the output, such as identifiers")
    predict.add_argument(
        "--reasons", type=_count, metavar="N", help="add the N columns that add most to each row"
    )
    predict.add_argument(
        "--coverage", type=_share, metavar="SHARE", help="of a regressor's intervals (default 0.9)"
    )

    predict.add_argument(
        "--quantiles", type=_share, nargs="+", metavar="LEVEL", help="add a regressor's quantiles"
    )

    predict.add_argument("--reasons-for", metavar="LABEL", help="the class to explain (default: each row's)")

    export = command("export", "write a saved model as an ONNX graph, which runs without rockelm")
    export.add_argument("model", help="a file from 'rockelm fit' or rockelm.save")
    export.add_argument("-o", "--output", required=True, metavar="FILE", help="the .onnx file to write")

    audit = command("audit", "list the rows whose label or value is worth checking", _training())
    audit.add_argument("--top", type=_count, metavar="N", help="the most rows (default all, or 100 in .html)")
    audit.add_argument("-o", "--output", metavar="FILE", help="a CSV, .xlsx, .parquet or .html file to write")

    compare = command("compare", "cross-validate rockelm and its peers, with added noise", _training())
    compare.add_argument("--noise", choices=["labels", "gaussian", "outliers", "missing"], default="labels")
    compare.add_argument("--levels", nargs="+", type=float, default=[0, 0.2], help="(default 0 0.2)")
    compare.add_argument("--cv", type=int, default=5, help="the number of folds (default 5)")
    compare.add_argument("--n-jobs", type=int, help="the number of processes")
    compare.add_argument("--all-peers", action="store_true", help="run even a peer that would take minutes")

    for each in (fit, audit):
        each.add_argument(
            "--corrections",
            **_FILES,
            help="sheets of answers, from an audit's list or page",
        )
        each.add_argument(
            "--votes",
            **_COLUMNS,
            help="in place of --target: a column for each annotator, or a file of votes",
        )
        each.add_argument(
            "--exposure", metavar="COLUMN", help="such as years insured: the model fits the target per unit"
        )
    for each in (fit, compare):
        each.add_argument(
            "--threshold",
            type=_threshold,
            help="predict the second of two classes above this probability, or choose it by "
            + " or ".join(_THRESHOLD_METRICS),
        )
    for each in (predict, compare):
        each.add_argument("-o", "--output", metavar="FILE", help="a CSV, .xlsx or .parquet file to write")
    return parser
