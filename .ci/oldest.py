"""Print the lower bounds of the dependencies that reading needs, as exact requirements."""

import tomllib
from pathlib import Path

project = tomllib.loads(Path("pyproject.toml").read_text())["project"]
extras = project["optional-dependencies"]
print(*(bound.replace(">=", "==") for bound in project["dependencies"] + extras["parquet"] + extras["excel"]))
