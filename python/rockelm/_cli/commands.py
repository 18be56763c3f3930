"""What each command does. Results go to standard output, and everything else to standard error."""

import sys
from argparse import Namespace
from pathlib import Path
from tempfile import TemporaryDirectory

from .._onnx import to_onnx
from .._robust.overview import Overview
from .._robust.review import gather
from .._storage.archive import load, save
from .corrections import checked_targets
from .fitting import fitted_model
from .formats import is_page
from .inputs import prediction_input, training_input
from .messages import say_drift, say_findings, say_kinds, say_threshold
from .overwriting import check_output, protect_corrections
from .predictions import check_abilities, predictions
from .sheet import audit_sheet, page_of, with_rows_and_kept
from .writing import destination, open_descriptor, say, write_table

_STANDARD_OUTPUT = 1
_PAGE_ROWS = 100


def run(options: Namespace) -> None:
    if getattr(options, "output", None):
        check_output(options)
    commands = {
        "demo": _demo,
        "fit": _fit,
        "predict": _predict,
        "audit": _audit,
        "compare": _compare,
        "export": _export,
    }
    commands[options.command](options)


def _fit(options: Namespace) -> None:
    data = training_input(options)
    model = fitted_model(data, checked_targets(data, options), options)
    if (descriptor := open_descriptor(options.output)) is None:
        save(model, options.output)
    else:
        with TemporaryDirectory() as folder, destination(options.output) as stream:
            save(model, draft := Path(folder, "model"))
            stream.write(draft.read_bytes())
    free_stream = sys.stderr if descriptor == _STANDARD_OUTPUT else sys.stdout
    print(Overview.of(model).to_text(), file=free_stream, flush=True)
    if options.threshold:
        say_threshold(model)
    say_findings(model)
    say(f"Saved {options.output}.")


def _audit(options: Namespace) -> None:
    data = training_input(options)
    protect_corrections(data, options)
    model = fitted_model(data, checked_targets(data, options), options)
    say_kinds(model)
    say_findings(model)
    if options.output and is_page(options.output):
        page = page_of(
            gather(model, data.X, _PAGE_ROWS if options.top is None else options.top), data, options
        )
        with destination(options.output) as file:
            file.write(page.encode())
    else:
        protect_corrections(data, options)  # again: someone may have saved it during the fit
        write_table(audit_sheet(model.label_issues(options.top), data, options), options)


def _predict(options: Namespace) -> None:
    model = load(options.model)
    check_abilities(model, options)
    X, kept = prediction_input(model, options)
    write_table(with_rows_and_kept(predictions(model, X, options), kept), options)
    say_drift(model, X)


def _export(options: Namespace) -> None:
    try:
        graph = to_onnx(load(options.model))
    except TypeError as error:
        raise ValueError(str(error)) from error
    with destination(options.output) as file:
        file.write(graph.SerializeToString())
    say(f"Saved {options.output}, whose inputs are {[each.name for each in graph.graph.input]}.")


def _compare(options: Namespace) -> None:
    from .comparison import compare_with_peers  # imported late, like the demo: the peers are slow to load

    compare_with_peers(training_input(options), options)


def _demo(options: Namespace) -> None:
    from .demo import demo

    demo(options.output)
