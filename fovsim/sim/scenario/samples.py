"""Reads `target=` and `--target`: the labels of the signs to find, and the pictures of each."""

import math
import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb, upright_size
from fovsim.sim.scenario.fields import MAX_SAMPLES, as_label, image_files, locate
from fovsim.sim.scenario.targets import MAX_TARGETS, default_label

UNNAMED = "target"
MAX_PIXELS = 500_000_000
Sources = dict[str, list[ImageSource]]


def gather_samples(target: Any) -> Sources:
    """From a mapping of labels to pictures, a list of signs, or one sign. No picture is read yet.

    A sign is a picture, a folder of its pictures, or the text LABEL=PATH. Each match of a pattern is one.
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
            if len(samples) > MAX_TARGETS or len(held) > MAX_SAMPLES:
                raise ValueError(f"give at most {MAX_TARGETS} signs, and {MAX_SAMPLES} pictures of each")
        if not samples or not all(samples.values()):
            raise ValueError("give at least one picture of each sign")
    except ValueError as error:
        stop = "" if str(error).endswith((".", "?")) else "."
        raise InputError(f"target: {error}{stop}") from None
    return samples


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
            for file in image_files(entry):
                yield default_label(file), [file], False


def _pictures(given: Any) -> list[ImageSource]:
    pictures: list[ImageSource] = []
    for entry in given if isinstance(given, list | tuple) else [given]:
        pictures += [entry] if isinstance(entry, np.ndarray | Image.Image) else image_files(entry)
    return pictures
