"""What a release made public stays public.

Each file in tests/released/ lists one release's names, parameters, attributes, columns and flags. Run this
file at a release to add its record, and never change an older one.
"""

import inspect
import io
import json
import re
from contextlib import redirect_stdout, suppress
from functools import cache
from importlib import import_module
from pathlib import Path

import pandas as pd
import pytest

import rockelm
from estimators import make
from rockelm._cli import main
from samples import blobs

RECORDS = Path(__file__).with_name("released")
MODULES = ["rockelm", *(f"rockelm.{name}" for name in rockelm._SUBMODULES)]


def parameters(function):
    """Return the parameters in order. "*" marks those that are keyword-only, and "=" those with a default."""
    marks = {"POSITIONAL_ONLY": "/", "VAR_POSITIONAL": "...", "KEYWORD_ONLY": "*", "VAR_KEYWORD": "**"}
    return [
        marks.get(each.kind.name, "") + name + ("" if each.default is each.empty else "=")
        for name, each in inspect.signature(function).parameters.items()
        if name != "self"
    ]


def public(thing):
    return [name for name in dir(thing) if not name.startswith("_")]


def class_surface(name, cls):
    yield f"{name} members", [member for member in public(cls) if not member.endswith("_")]
    for member in public(cls):
        method = getattr(cls, member)
        if inspect.isfunction(method) and method.__module__.startswith("rockelm"):
            yield f"{name}.{member}()", parameters(method)


def fitted_surface(name):
    X, y = blobs(60, 3)
    model = make(name, n_hidden=8, n_estimators=3)
    model.fit(pd.DataFrame(X, columns=list("abc")), None if name == "SVDD" else y)
    names = sorted({*public(model), *public(type(model))})  # an instance lists no attribute that is slow
    attributes = [each for each in names if each.endswith("_") and hasattr(model, each)]
    yield f"rockelm.{name} fitted", attributes
    for each in attributes:
        if isinstance(table := getattr(model, each), pd.DataFrame):
            yield f"rockelm.{name}.{each} columns", list(table)
    if hasattr(model, "label_issues"):
        yield f"rockelm.{name}.label_issues columns", list(model.label_issues())


def module_surface(module):
    yield f"{module.__name__} names", sorted(module.__all__)
    for name in module.__all__:
        thing, path = getattr(module, name), f"{module.__name__}.{name}"
        yield f"{path}()", parameters(thing)
        if isinstance(thing, type):
            yield from class_surface(path, thing)
        if isinstance(thing, type) and hasattr(thing, "fit"):
            yield from fitted_surface(name)


def help_entries(*command):
    """Return what --help lists: flags, arguments, and the choices of either."""
    with redirect_stdout(io.StringIO()) as text, suppress(SystemExit):
        main([*command, "--help"])
    entries = " ".join(re.findall(r"(?m)^  (\S.*?)(?:  |$)", text.getvalue()))
    return sorted({word for word in re.findall(r"[\w-]+", entries) if not word.isupper()})


def command_surface():
    yield "command rockelm", help_entries()
    for command in help_entries():
        if not command.startswith("-"):
            yield f"command rockelm {command}", help_entries(command)


@cache
def surface():
    found = dict(command_surface())
    for name in MODULES:
        found.update(module_surface(import_module(name)))
    results = rockelm.evaluation.compare(make("TELM", n_hidden=8), blobs(), levels=[0], cv=2, verbose=False)
    return found | {"rockelm.evaluation.compare columns": list(results)}


def lost_items(released, present):
    """Return the released items that are gone or out of order. New ones may come anywhere."""
    if gone := [item for item in released if item not in present]:
        return gone
    order = [item for item in present if item in released]
    return [item for item, found in zip(released, order, strict=True) if item != found]


def broken_parameters(released, present):
    """Return the parameters at which a call that was valid now fails, or means something else."""
    old, new = ([each.removesuffix("=") for each in listed] for listed in (released, present))
    moved = [name for place, name in enumerate(old) if name[0] != "*" and new[place : place + 1] != [name]]
    required = [each for each in present if not each.endswith("=") and not each.startswith(("**", "..."))]
    return sorted({*lost_items(old, new), *moved, *(each for each in required if each not in released)})


def losses(released, present):
    found = {}
    for key, items in released.items():
        compare = broken_parameters if key.endswith("()") else lost_items
        found[key] = compare(items, present[key]) if key in present else ["all of it"]
    return {key: lost for key, lost in found.items() if lost}


@pytest.mark.parametrize("record", sorted(RECORDS.glob("*.json")), ids=lambda path: path.stem)
def test_nothing_that_was_released_is_lost(record):
    assert losses(json.loads(record.read_text("utf-8")), surface()) == {}


@pytest.mark.parametrize(
    ("function", "broken"),
    [
        (lambda X, y=0, groups=0, *, a=0, new=0, b=0: None, []),
        (lambda X=0, y=0, *, a=0, b=0: None, []),
        (lambda X, y=0, *, a=0: None, ["*b"]),
        (lambda X, groups=0, y=0, *, a=0, b=0: None, ["y"]),
        (lambda X, *, y=0, a=0, b=0: None, ["y"]),
        (lambda X, y, *, a=0, b=0: None, ["y"]),
        (lambda X, y=0, *, b=0, a=0: None, ["*a", "*b"]),
        (lambda X, y=0, *, a=0, b=0, new: None, ["*new"]),
    ],
)
def test_a_signature_may_grow_but_not_break(function, broken):
    assert broken_parameters(["X", "y=", "*a=", "*b="], parameters(function)) == broken


def test_a_lost_name_or_flag_is_noticed():
    released = {"command rockelm fit": ["--gone", "--target"], "rockelm.gone()": []}
    assert losses(released, surface()) == {"command rockelm fit": ["--gone"], "rockelm.gone()": ["all of it"]}


if __name__ == "__main__":
    lines = ",\n".join(f"{json.dumps(key)}: {json.dumps(items)}" for key, items in surface().items())
    with open(RECORDS / f"{rockelm.__version__}.json", "x", encoding="utf-8") as record:
        record.write(f"{{\n{lines}\n}}\n")
