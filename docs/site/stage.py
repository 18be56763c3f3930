"""Gather the site's sources in a folder: the Markdown pages, the files they link to, and an API reference.

The pages are written for a checkout, and name neither Sphinx nor each other's order. The README becomes the
front page, and its links give the order of the rest.
"""

import inspect
import os
import re
import shutil
import sys
from importlib import import_module
from pathlib import Path
from types import ModuleType

import rockelm

ROOT = Path(__file__).resolve().parents[2]
MODULES = ["rockelm", *(f"rockelm.{name}" for name in rockelm._SUBMODULES)]
LANGUAGES = {".py": "python", ".pyi": "python", ".cpp": "cpp", ".hpp": "cpp", ".toml": "toml"}
PICTURES = {".png", ".svg", ".jpg", ".gif"}
# Code is matched first, so that what looks like a link inside it stays as it is.
CODE_OR_LINK = re.compile(r"```.*?```|`[^`\n]*`|(?<=\]\()(?!\w+:)(?P<path>[^)#\s]+)", re.DOTALL)


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, "utf-8")


def stage_file(source: Path, root: Path, site: Path) -> Path:
    """Return where `source` is on the site. A picture is copied there, and code or a folder gets a page."""
    name = source.relative_to(root)
    if name == Path("README.md"):
        return site / "index.md"
    if source.suffix == ".md" or not source.exists():  # Sphinx reports a link that leads nowhere
        return site / name
    if source.suffix in PICTURES:
        (site / name).parent.mkdir(parents=True, exist_ok=True)
        return shutil.copyfile(source, site / name)

    if source.is_dir():
        children = sorted(child for child in source.iterdir() if not child.name.startswith((".", "__")))
        pages = {
            child.name: stage_file(child, root, site).relative_to(site / name.parent) for child in children
        }
        body = "\n".join(f"- [`{child}`]({page})" for child, page in pages.items())
    else:
        body = f"`````{LANGUAGES.get(source.suffix, 'text')}\n{source.read_text('utf-8')}\n`````"
    page = site / f"{name}.md"
    write(page, f"---\norphan: true\n---\n\n# `{name}`\n\n{body}\n")
    return page


def stage_page(page: Path, root: Path, site: Path) -> None:
    staged = stage_file(page, root, site)

    def relinked(match: re.Match[str]) -> str:
        if not match["path"]:
            return match[0]
        return os.path.relpath(stage_file((page.parent / match["path"]).resolve(), root, site), staged.parent)

    write(staged, CODE_OR_LINK.sub(relinked, page.read_text("utf-8")))


def stage_manual(root: Path, site: Path) -> None:
    readme = root / "README.md"
    pages = sorted({*root.glob("*.md"), *root.glob("docs/*.md")} - {readme})
    for page in [readme, *pages]:
        stage_page(page, root, site)

    # A page's last link is its row in the README's table. Pages without one come last.
    front = (site / "index.md").read_text("utf-8")
    names = [page.relative_to(root).with_suffix("") for page in pages]
    places = {name: front.rfind(f"]({name}.md") for name in names}
    order = "".join(f"{name}\n" for name in sorted(places, key=lambda n: (places[n] < 0, places[n])))
    write(site / "index.md", f"{front}\n```{{toctree}}\n:hidden:\n\n{order}api/index\n```\n")


def heading(title: str) -> str:
    return f"{title}\n{'=' * len(title)}\n\n"


def toctree(names: list[str], option: str) -> str:
    return f".. toctree::\n   {option}\n\n" + "".join(f"   {name}\n" for name in names)


def own_methods(cls: type) -> list[str]:
    """Return the public methods and properties that rockelm defines. scikit-learn documents the others."""
    members = {name: getattr(member, "fget", member) for name, member in inspect.getmembers(cls)}
    return [
        name
        for name, member in members.items()
        if name == name.strip("_") and inspect.isroutine(member) and member.__module__.startswith("rockelm")
    ]


def name_page(module: ModuleType, name: str) -> str:
    thing, page = getattr(module, name), f"{heading(name)}.. currentmodule:: {module.__name__}\n\n"
    if not isinstance(thing, type):
        return f"{page}.. {'autofunction' if callable(thing) else 'autodata'}:: {name}\n"
    methods = ", ".join(own_methods(thing))
    options = f"   :members: {methods}\n" if methods else ""
    return f"{page}.. autoclass:: {name}\n{options}"


def module_page(module: ModuleType) -> str:
    table = ".. autosummary::\n   :nosignatures:\n\n" + "".join(f"   {name}\n" for name in module.__all__)
    pages = toctree([f"{module.__name__}.{name}" for name in module.__all__], ":hidden:")
    return f"{heading(module.__name__)}.. automodule:: {module.__name__}\n\n{table}\n{pages}"


def stage_reference(folder: Path) -> None:
    note = "Estimators also have scikit-learn's usual methods, such as ``get_params`` and ``score``.\n\n"
    write(folder / "index.rst", heading("API reference") + note + toctree(MODULES, ":titlesonly:"))
    for module in map(import_module, MODULES):
        write(folder / f"{module.__name__}.rst", module_page(module))
        for name in module.__all__:
            write(folder / f"{module.__name__}.{name}.rst", name_page(module, name))


if __name__ == "__main__":
    site = Path(sys.argv[1]).resolve()
    stage_manual(ROOT, site)
    stage_reference(site / "api")
