"""Reads `target=` and `--target`: the labels of what is sought, and the pictures or meshes of each."""

import math
import os
from collections.abc import Iterator, Mapping
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb, upright_size
from fovsim.sim.models.mesh_files import MESH_SUFFIXES
from fovsim.sim.scenario.fields import MAX_SAMPLES, as_label, image_files, locate
from fovsim.sim.scenario.targets import MAX_TARGETS, default_label

UNNAMED = "target"
MAX_PIXELS = 500_000_000
_BEST_FIRST = tuple(dict.fromkeys((".urdf", ".glb", ".gltf", ".obj", ".dae", *MESH_SUFFIXES)))
_GENERIC_STEMS = ("model", "mesh", "scene", "textured", "textured_simple")
Sources = dict[str, list[ImageSource]]


def gather_samples(target: Any, most: int = MAX_SAMPLES) -> Sources:
    """From a mapping of labels to pictures, a list of signs, or one sign. No picture is read yet.

    A sign is a picture, a folder of its pictures, or the text LABEL=PATH. Each match of a pattern is one.
    An object may also be a mesh, or the folder that holds one.
    """
    samples: Sources = {}
    named_after: dict[str, list[ImageSource]] = {}
    try:
        for label, pictures, is_stated in _signs(target):
            if not is_stated and (other := named_after.setdefault(label, pictures)) != pictures:
                raise ValueError(
                    f"{other[0]} and {pictures[0]} would both be labelled '{label}'. Give each as "
                    "LABEL=FILE: one label for pictures of one sign, or two for two signs"
                )
            every = [*samples.get(label, ()), *pictures]
            samples[label] = held = list({p if isinstance(p, Path) else id(p): p for p in every}.values())
            if len(samples) > MAX_TARGETS or len(held) > most:
                raise ValueError(f"give at most {MAX_TARGETS} targets, and {most} pictures of each")
        if not samples or not all(samples.values()):
            raise ValueError("give at least one picture of each sign")
    except ValueError as error:
        stop = "" if str(error).endswith((".", "?")) else "."
        raise InputError(f"target: {error}{stop}") from None
    return samples


def is_mesh(source: ImageSource) -> bool:
    return isinstance(source, Path) and source.suffix.lower() in _BEST_FIRST


def sample_files(samples: Sources) -> dict[str, list[Path]] | None:
    """None if any picture is not a file."""
    files = {label: [p for p in pictures if isinstance(p, Path)] for label, pictures in samples.items()}
    return files if all(len(files[label]) == len(samples[label]) for label in samples) else None


def read_samples(samples: Mapping[str, Any]) -> dict[str, list[np.ndarray]]:
    files = (picture for pictures in samples.values() for picture in pictures if isinstance(picture, Path))
    if sum(math.prod(upright_size(file)) for file in files) > MAX_PIXELS:
        raise InputError(f"The samples hold over {MAX_PIXELS // 10**6} megapixels in all. Scale them down.")
    return {label: [as_rgb(picture) for picture in pictures] for label, pictures in samples.items()}


def _signs(target: Any) -> Iterator[tuple[str, list[ImageSource], bool]]:
    """Each with its label, its pictures, and whether the label was stated."""
    if isinstance(target, Mapping):
        yield from ((as_label(str(label)), _pictures(given), True) for label, given in target.items())
        return
    entries = target if isinstance(target, list | tuple) else [target]
    for number, entry in enumerate(entries, 1):
        if isinstance(entry, np.ndarray | Image.Image):
            yield UNNAMED if len(entries) == 1 else f"{UNNAMED} {number}", [entry], True
        elif isinstance(entry, str) and "=" in entry and not os.path.lexists(entry):
            label, _, path = entry.partition("=")
            yield as_label(label), _pictures(path), True
        elif (folder := locate(entry)).is_dir():
            yield default_label(folder), _pictures(entry), False
        else:
            for file in _files(entry):
                is_generic = is_mesh(file) and file.stem.lower() in _GENERIC_STEMS
                yield default_label(file.absolute().parent if is_generic else file), [file], False


def _pictures(given: Any) -> list[ImageSource]:
    pictures: list[ImageSource] = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        pictures += [entry] if isinstance(entry, np.ndarray | Image.Image) else _files(entry)
    return pictures


def _files(entry: Any) -> list[Path]:
    """Beside a mesh, pictures are taken for its textures, and poorer formats for copies of it."""
    path = locate(entry)
    if path.is_dir():
        for suffix in _BEST_FIRST:
            if meshes := _visible(path, f"*{suffix}"):
                return meshes
    elif is_mesh(path) and "*" in path.name and (meshes := _visible(path.parent, path.name)):
        return meshes
    return image_files(entry)


def _visible(folder: Path, pattern: str) -> list[Path]:
    files = sorted(folder.iterdir()) if folder.is_dir() else []
    return [f for f in files if fnmatch(f.name.lower(), pattern.lower()) and f.is_file() and f.name[0] != "."]
