"""The rockelm command, and how it ends."""

import os
import sys
import warnings

from .arguments import parse


def _report(kind: str, message: object) -> None:
    line = " ".join(str(message).split()).replace("categorical_features", "--categorical")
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
