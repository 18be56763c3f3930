"""The rockelm command, and how it ends."""

import os
import re
import sys
import warnings

from .arguments import parse

_OPTIONS = {  # for the estimators' parameters, which their messages name
    "categorical_features": "--categorical",
    "monotonic_cst": "--increasing or --decreasing",
    "time_column": "--time",
    "robustness=0": "--robustness 0",
}


def _report(kind: str, message: object) -> None:
    line = " ".join(str(message).split())
    for parameter, option in _OPTIONS.items():
        line = re.sub(rf"(?<!['\w]){parameter}", option, line)  # but not in a quoted name
    print(f"rockelm: {kind}: {line}", file=sys.stderr)


def main(arguments: list[str] | None = None) -> int:
    options = parse(arguments)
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
