"""Pictures for the measurements that need no data set: simulated rooms, and objects pasted on them."""

import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.simulation import Simulation

VIEWS_PER_ROOM = 4


@cache
def wide_views(seeds: range) -> list[np.ndarray]:
    """640×480, towards each wall of each room."""
    simulation, views = Simulation("exit_signs"), []
    for seed in seeds:
        head = simulation.reset(seed)
        for view in range(VIEWS_PER_ROOM):
            head.turn_to(view * math.tau / VIEWS_PER_ROOM)
            views.append(head.grab("left").image)
    simulation.close()
    return views


def target_view() -> tuple[np.ndarray, Path]:
    """A telephoto frame of a target, and its sample."""
    simulation = Simulation("exit_signs")
    head, truth, target = simulation.reset(0), simulation.truth, simulation.scenario.target
    assert target
    head.move_to(*head.rig.aim(truth.centre(truth.bodies("target")[0]))[:2])
    image = head.grab("tele").image
    simulation.close()
    return image, target.poster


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
