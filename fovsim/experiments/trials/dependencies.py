"""Finds the files and modules of the user's own that an experiment depends on."""

import ast
import os
import re
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib.machinery import PathFinder
from importlib.util import find_spec
from pathlib import Path

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import find_named
from fovsim.sim.models.mesh_files import names_in
from fovsim.sim.models.urdf import URDF_SUFFIXES
from fovsim.sim.models.urdf_reader import read_urdf


def with_companions(path: Path) -> list[Path]:
    """A file with the meshes, materials and textures that it names, or the files of a folder."""
    if path.is_dir():
        return sorted(file for file in path.rglob("*") if file.is_file() and file.suffix != ".pyc")
    if not path.is_file():
        raise InputError(f"{path}: no such file or folder. Check the path.")
    found = [path]
    for file in found:
        for named in _named_in(file):
            if (named := Path(os.path.normpath(named))) not in found:
                found.append(named)
    return found


def _named_in(file: Path) -> Iterator[Path]:
    """What is missing or damaged is left for the simulator to report."""
    with suppress(InputError):
        for name in _names_in(file):
            with suppress(InputError):
                yield find_named(name, file)


def _names_in(file: Path) -> Iterable[str]:
    if file.suffix.lower() not in URDF_SUFFIXES:
        return names_in(file)
    return [element.attrib["filename"] for element in read_urdf(file).iterfind(".//*[@filename]")]


PLUG_IN = re.compile(r"([^\W\d][\w.]*):[\w.]+")
_OWN_PACKAGES = ("fovsim", "fovsim_agents", "hw_bridge", "__main__")


def user_modules(names: Iterable[str]) -> dict[str, Path]:
    """The file or folder of each top-level module among these, and those they import, that is not installed.

    Sources are read, never run.
    """
    found: dict[str, Path] = {}
    pending, seen = list(names), set(_OWN_PACKAGES)
    while pending:
        name = pending.pop().partition(".")[0]
        if name not in seen and (place := _place_of(name)):
            found[name] = place
            pending += [imported for file in sources_of(place) for imported in _imports(file)]
        seen.add(name)
    return dict(sorted(found.items()))


def sources_of(module: Path) -> list[Path]:
    return sorted(module.rglob("*.py")) if module.is_dir() else [module]


def _place_of(name: str) -> Path | None:
    if not name.isidentifier() or name in sys.stdlib_module_names:
        return None
    spec = getattr(sys.modules[name], "__spec__", None) if name in sys.modules else find_spec(name)
    spec = spec or PathFinder.find_spec(name, [str(Path.cwd())])
    places = (spec.submodule_search_locations or [spec.origin]) if spec else []
    place = next((Path(each).resolve() for each in places if each and Path(each).exists()), None)
    installed = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    if place is None or any(place.is_relative_to(Path(folder).resolve()) for folder in installed):
        return None
    return None if _is_pips(place) else place


def _is_pips(place: Path) -> bool:
    """Clusters often put installed packages on PYTHONPATH, outside any site-packages."""
    first_column = re.compile(rf"^{re.escape(place.name)}[/,]", re.MULTILINE)
    records = place.parent.glob("*.dist-info/RECORD")
    return any(first_column.search(record.read_text(encoding="utf-8")) for record in records)


def _imports(file: Path) -> Iterator[str]:
    """Also the modules of `module:name` strings, as in an agent's `env_kwargs`."""
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):  # importing it will say so
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module
        elif isinstance(node, ast.Constant) and (named := PLUG_IN.fullmatch(str(node.value))):
            yield named[1]
