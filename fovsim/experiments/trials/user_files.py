"""Finds the files of the user's own that an experiment depends on."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from fovsim.inputs.errors import InputError
from fovsim.inputs.named_files import find_named
from fovsim.inputs.xml_files import read_xml
from fovsim.sim.locations import ASSETS
from fovsim.sim.meshes.files import MAX_MESH_BYTES
from fovsim.sim.meshes.obj import named_libraries, read_materials
from fovsim.sim.urdf import URDF_SUFFIXES
from fovsim.sim.urdf_file import read_urdf


def shipped_name(value: Any) -> Any:
    """fovsim's own assets go by a name that holds wherever it is installed."""
    if isinstance(value, Path) and value.is_relative_to(ASSETS):
        return "fovsim:" + value.relative_to(ASSETS).as_posix()
    return value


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
    suffix = file.suffix.lower()
    if suffix not in (*URDF_SUFFIXES, ".dae", ".obj", ".mtl") or file.stat().st_size > MAX_MESH_BYTES:
        return ()
    if suffix == ".obj":
        return named_libraries(file)
    if suffix == ".mtl":
        return [texture for _, texture in read_materials(file).values() if texture]
    if suffix == ".dae":
        return [image.text or "" for image in read_xml(file, "COLLADA file").iterfind(".//image/init_from")]
    return [element.attrib["filename"] for element in read_urdf(file).iterfind(".//*[@filename]")]
