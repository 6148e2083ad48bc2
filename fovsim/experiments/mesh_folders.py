"""Finds the meshes in a class's folder, and tells their own files from photographs."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from fovsim.envs.training.examples import is_model
from fovsim.inputs.errors import InputError
from fovsim.sim.models.textures import is_grey
from fovsim.sim.models.urdf import files_of, load_model

MAX_MESHES = 200
_DEPTHS = "*", "*/*", "*/*/*"  # scans often come as OBJECT/meshes/model.obj
_NAMING_SUFFIXES = ".mtl", ".gltf", ".dae"  # these may name maps that no renderer of ours reads


class Meshes(NamedTuple):
    paths: list[Path]
    companions: set[Path]
    """The folder's entries that are, or belong to, a mesh."""


def find_meshes(folder: Path, pass_over: Callable[[str], object]) -> Meshes:
    found = next(filter(None, (_models(folder, depth) for depth in _DEPTHS)), [])
    if len(found) > MAX_MESHES:
        raise InputError(
            f"{folder}: {len(found)} meshes are too many for a class. Keep at most {MAX_MESHES}."
        )
    parts = {file.resolve() for path in found for file in files_of(path) if file.resolve() != path.resolve()}
    wholes = [path for path in found if path.resolve() not in parts]
    painted = [path for path in wholes if _is_painted(path)] or wholes
    for path in sorted(set(wholes) - set(painted)):
        pass_over(
            f"{path}: it has no colours, unlike {painted[0].name}, so it is taken for a collision mesh."
        )
    entries = list(folder.iterdir()) if found else []
    naming = [entry for entry in entries if entry.suffix.lower() in _NAMING_SUFFIXES and entry.is_file()]
    texts = [entry.read_text(errors="replace") for entry in naming]
    used = parts | {path.resolve() for path in found + naming}
    used |= {above for path in used for above in path.parents}
    named = {entry for entry in entries for text in texts if entry.name in text or quote(entry.name) in text}
    return Meshes(painted, named | {entry for entry in entries if entry.resolve() in used})


def _models(folder: Path, pattern: str) -> list[Path]:
    paths = (path for path in folder.glob(pattern) if is_model(path) and path.is_file())
    return sorted(
        path for path in paths if not any(part[0] == "." for part in path.relative_to(folder).parts)
    )


def _is_painted(path: Path) -> bool:
    pictures = [part.texture.image() for part in load_model(path).parts]
    return any(picture.size > 3 or not is_grey(tuple(picture[0, 0] / 255)) for picture in pictures)
