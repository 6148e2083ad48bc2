"""Makes the weights with which `fovsim.vision.segmentation.objectness` scores patches.

    python -m benchmarks.train_objectness [--rooms 100]

The rooms have seeds from 2000. Besides the shipped models they hold made-up things, which may be flat, thin,
dull or large, on the furniture and on stands of any height. No scanned object and no photograph is used.
"""

import argparse
import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import trimesh
from scipy import ndimage
from sklearn.neural_network import MLPClassifier

from fovsim.gaze.attention.objects import elevations_of
from fovsim.gaze.coverage import plan_views
from fovsim.sim.simulation import Simulation
from fovsim.vision.segmentation.objectness import WEIGHTS, Things, find_things, overlaps

FIRST_ROOM = 2000
MADE_UP = 7
WORTH = {"object": 1, "stranger": 1, "user": 1, "clutter": 0.4}
"""The share of each kind's patches that is learnt from. Most clutter is the same few boxes."""
THIN, THIN_REPEATS = math.radians(1.05), 6  # such objects are few, and each has few patches
FITS, SHARE_OF_MISSES = 0.25, 0.2


def made_up_thing(path: Path, rng: np.random.Generator) -> Path:
    size = np.exp(rng.uniform(math.log(0.06), math.log(0.3)) + rng.normal(0, 0.3, 3))
    size[2] *= rng.choice([0.15, 0.4, 1, 1.4])
    parts = []
    for index in range(rng.integers(1, 5)):
        part = (trimesh.creation.box() if rng.random() < 0.5 else trimesh.creation.icosphere(2, 0.5)).copy()
        part.apply_scale(rng.uniform(0.3, 1, 3) if index else 1)
        part.apply_translation(rng.uniform(-0.4, 0.4, 3) * bool(index))
        part.unmerge_vertices()
        colour, grey = rng.uniform(0, 255, 3), rng.uniform(20, 240)
        part.visual.vertex_colors = np.uint8([*grey + rng.uniform(0, 1) * (colour - grey), 255])
        parts.append(part)
    thing = trimesh.util.concatenate(parts).apply_scale(size)
    thing.apply_translation((0, 0, -thing.bounds[0, 2])).export(path)
    return path


def scenario_for(seed: int, folder: Path) -> dict:
    rng = np.random.default_rng(seed)
    objects = []
    for index in range(MADE_UP):
        azimuth, distance = math.tau * (index + rng.uniform(0, 0.5)) / MADE_UP, rng.uniform(0.8, 2.3)
        position = [distance * math.cos(azimuth), distance * math.sin(azimuth), rng.triangular(0.4, 0.9, 1.9)]
        mesh = made_up_thing(folder / f"{seed}_{index}.ply", rng)
        objects.append({"mesh": mesh, "position": position, "label": f"thing{index}"})
    exhibits = {"count": 22, "stranger_count": 5, "copies": True}
    return {"extends": "objects", "objects": objects, "exhibits": exhibits}


def labels_of(things: Things, ids: np.ndarray, kinds: dict[int, str], rng: np.random.Generator) -> np.ndarray:
    """1 for a patch on an object that has much of its box, 0 for one off all objects, -1 to leave it out.

    Every miss that touches an object is kept, since those draw the gaze away from it.
    """
    x, y = np.rint(things.centres).astype(int).T
    chance = rng.random(len(x))
    labels, is_on, is_near = np.full(len(x), -1), np.zeros(len(x), bool), chance < SHARE_OF_MISSES
    for body, place in enumerate(ndimage.find_objects(ids + 1)):
        if place and kinds[body] in WORTH:
            (rows, columns), own = place, ids[y, x] == body
            fit = overlaps(things.boxes, np.array([columns.start, rows.start, columns.stop, rows.stop]))
            labels[own & (fit > FITS) & (chance < WORTH[kinds[body]])] = 1
            is_on |= own
            is_near |= (fit > 0) & (WORTH[kinds[body]] == 1)
    return np.where(is_near & ~is_on, 0, labels)


def examples(seed: int, folder: Path) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    rng = np.random.default_rng(seed)
    with closing(Simulation(scenario_for(seed, folder))) as simulation:
        head = simulation.reset(seed)
        kinds = {body.id: body.item.kind for body in simulation.truth.bodies()}
        for pose in plan_views(head.rig, 0.1):
            head.turn_to(pose.yaw)
            frame = head.grab("left")
            things = find_things(frame.image, frame.camera.fx)
            labels = labels_of(things, simulation.truth.ids(frame.camera, frame.pose), kinds, rng)
            features = np.column_stack([things.features, elevations_of(things.centres, frame)])
            yield features[labels >= 0], labels[labels >= 0]


def fit(features: np.ndarray, labels: np.ndarray) -> dict[str, np.ndarray]:
    mean, spread = features.mean(axis=0), features.std(axis=0)
    is_thin = (labels == 1) & (features[:, 1:3].min(axis=1) < math.log(THIN))  # the logarithms of its sides
    rows = np.repeat(np.arange(len(labels)), np.where(is_thin, THIN_REPEATS, 1))
    network = MLPClassifier(
        (96,), alpha=0.003, batch_size=512, max_iter=30, n_iter_no_change=4, random_state=0
    )
    network.fit((features[rows] - mean) / spread, labels[rows])
    (first, second), (first_bias, second_bias) = network.coefs_, network.intercepts_
    weights = {"first": first / spread[:, None], "first_bias": first_bias - mean / spread @ first}
    weights |= {"second": second[:, 0], "second_bias": second_bias}
    return {name: np.float32(values) for name, values in weights.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rooms", type=int, default=100)
    seeds = range(FIRST_ROOM, FIRST_ROOM + parser.parse_args().rooms)
    cv2.setNumThreads(1)
    with TemporaryDirectory() as folder:
        found = [each for seed in seeds for each in examples(seed, Path(folder))]
    features, labels = map(np.concatenate, zip(*found, strict=True))
    np.savez(WEIGHTS, **fit(features, labels))
    print(f"{WEIGHTS}: from {labels.sum()} objects' patches and {(labels == 0).sum()} others")


if __name__ == "__main__":
    main()
