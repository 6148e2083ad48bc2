"""Photographs of objects, pasted on views of simulated rooms."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image

WIDTH, HEIGHT = 320, 240
_NEIGHBOUR_OFFSET = 96


class Scene(NamedTuple):
    image: np.ndarray
    truth: np.ndarray
    label: str


def list_photographs(data: Path) -> list[Path]:
    """Every view of the first object of each category."""
    folders = sorted((folder for folder in (data / "objects").iterdir() if folder.is_dir()), reverse=True)
    firsts = {folder.name.rstrip("0123456789"): folder for folder in folders}
    paths = sorted(path for folder in firsts.values() for path in folder.glob("*.png"))
    if len(firsts) < 2 or len(paths) < 6 * len(firsts):
        raise InputError(f"{data / 'objects'} needs at least two objects, each a folder of six or more PNGs.")
    return paths


def paste(
    objects: list[Path], backdrops: list[np.ndarray], rng: np.random.Generator, centred: bool = True
) -> Scene:
    """The last object stands in the middle; one before it, or one not `centred`, stands beside that."""
    backdrop = backdrops[rng.integers(len(backdrops))]
    top, left = (rng.integers(room + 1) for room in np.subtract(backdrop.shape[:2], (HEIGHT, WIDTH)))
    image = backdrop[top : top + HEIGHT, left : left + WIDTH].copy()
    beside = rng.choice([-1, 1]) * _NEIGHBOUR_OFFSET
    for path, offset in zip(objects, (beside, 0 if centred else beside)[-len(objects) :], strict=True):
        photograph = read_image(path, 128)
        inside = (
            read_image(path.parents[2] / "objects_truth" / path.parent.name / path.name, 128)[..., 0] > 127
        )
        y, x = (HEIGHT - len(inside)) // 2, (WIDTH - inside.shape[1]) // 2 + offset
        truth = np.zeros((HEIGHT, WIDTH), bool)
        truth[y : y + len(inside), x : x + inside.shape[1]] = inside
        image[truth] = photograph[inside]
    return Scene(image, truth, path.parent.name)
