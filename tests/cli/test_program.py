"""The demo, the arguments and the report of versions."""

import re
import subprocess
import sys

import numpy as np
import pytest

import rockelm
from cli.tables import AUDIT, FIT, PREDICT, REGRESSION
from rockelm._cli import main


def test_show_versions_names_the_numerical_stack(capsys):
    rockelm.show_versions()
    lines = dict(line.strip().split(": ", 1) for line in capsys.readouterr().out.splitlines())
    assert lines["numpy"] == np.__version__
    assert {"Eigen", "BLAS", "instruction set"} <= lines.keys()


def test_the_demo_runs_as_a_program(tmp_path):
    command = [sys.executable, "-m", "rockelm", "demo"]
    done = subprocess.run(command, capture_output=True, text=True, check=True, cwd=tmp_path)

    def figures(model):
        return [float(each) for pair in re.findall(rf"{model} +(\S+) +(\S+)\n", done.stdout) for each in pair]

    assert done.stderr == ""
    assert "Generated data" in done.stdout
    assert min(figures("RobustELMClassifier")) > 0.7
    assert min(figures("RobustELMRegressor")) > 0.4
    assert min(figures("SFRSTELM")) > 0.9
    assert figures("boosted trees")[0] > 0.7
    listed, flipped = map(int, re.search(r"lists (\d+) rows to check, and (\d+)", done.stdout).groups())
    assert flipped > listed / 2
    assert "open rockelm-demo.html" in done.stdout
    assert f"{listed} " in (tmp_path / "rockelm-demo.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{AUDIT} --top -1", "not a whole number"),
        (f"{FIT} --threshold 0", "between 0 and 1, f1 or"),
        (f"{FIT} --threshold nan", "between 0 and 1"),
        (f"{PREDICT} --coverage 90", "between 0 and 1"),
        (f"{FIT} {REGRESSION} --threshold f1", "for classes"),
        (f"{AUDIT} {REGRESSION} --class-weight balanced", "for classes"),
    ],
)
def test_a_senseless_option_is_refused_before_any_file_is_read(command, cause, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(command.split())
    assert cause in capsys.readouterr().err
