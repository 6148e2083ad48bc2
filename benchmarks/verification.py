"""SiftVerifier beside full-frame OpenCV SIFT: speed and verdicts, on telephoto frames and on photographs.

FOVSIM_DATA=... OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 python -m benchmarks.verification

The photographs are the Oxford sequences in planar/NAME/, with their homographies.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from functools import partial
from itertools import product

import cv2
import numpy as np

from benchmarks.measure import data_folder, print_table, side_by_side
from fovsim.head import Frame
from fovsim.inputs.images import read_image
from fovsim.sim.simulation import Simulation
from fovsim.vision.core.homography import corners, project
from fovsim.vision.sift.verifier import SiftVerifier

SEQUENCES = ("graf", "boat", "leuven", "bikes")
AIM_ERRORS = (0.02, 0.08, 0.12)  # metres, per axis, at most
GROUPS = (
    "target, 90% or more in view",
    "target, 50–90%",
    "target, 25–50%",
    "target, under 25%",
    "one other word",
    "other small print",
    "other poster",
)


class OpenCvSift:
    """The usual recipe, with the sample's features computed once."""

    _sift = cv2.SIFT_create()

    def __init__(self, sample: np.ndarray) -> None:
        self._matcher = cv2.BFMatcher()
        self._keypoints, self._descriptors = self.features(sample)

    @classmethod
    def features(cls, image: np.ndarray) -> tuple:
        return cls._sift.detectAndCompute(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), None)

    def matches(self, image: np.ndarray | tuple) -> list:
        """What is timed: features, unless they are given, and the ratio test, without any geometry."""
        keypoints, descriptors = image if isinstance(image, tuple) else self.features(image)
        if len(keypoints) < 2:
            return []
        nearest = self._matcher.knnMatch(descriptors, self._descriptors, k=2)
        good = (best for best, second in nearest if best.distance < 0.8 * second.distance)
        return [(self._keypoints[match.trainIdx].pt, keypoints[match.queryIdx].pt) for match in good]

    def found(self, image: np.ndarray | tuple) -> bool:
        """Ten one-to-one RANSAC inliers."""
        points = np.array(self.matches(image), np.float32)
        if len(points) < 10:
            return False
        _, mask = cv2.findHomography(points[:, 0].copy(), points[:, 1].copy(), cv2.RANSAC, 4.0)
        inliers = points[mask.ravel() > 0].round() if mask is not None else points[:0]
        return min(len(np.unique(inliers[:, side], axis=0)) for side in (0, 1)) >= 10


def telephoto_frames(simulation: Simulation, seeds: range) -> Iterator[tuple[str, Frame]]:
    """Every sign at each aiming error, and twelve other posters a room, with the truth about each frame."""
    truth = simulation.truth
    for seed in seeds:
        head, rng = simulation.reset(seed), np.random.default_rng(seed)
        aims = [
            *product(truth.bodies("target"), AIM_ERRORS * 2),
            *product(truth.bodies("look_alike"), AIM_ERRORS[:1] * 2),
        ]
        for body, error in [*aims, *product(truth.bodies("distractor")[:12], AIM_ERRORS[1:2])]:
            point = truth.centre(body) + rng.uniform(-error, error, 3)
            yaw = np.round(np.arctan2(point[1], point[0]) / (np.pi / 2)) * np.pi / 2
            head.turn_to(yaw)
            head.move_to(*head.rig.aim(point, yaw)[:2])
            frame = head.grab("tele")
            share = truth.poster_shares(frame, [body])[0][0]
            if body.item.kind == "target":
                yield GROUPS[sum(share < limit for limit in (0.9, 0.5, 0.25))], frame
            else:
                yield (
                    GROUPS[6 if body.item.kind == "distractor" else 4 if "word" in body.item.label else 5],
                    frame,
                )


def simulated(seeds: range) -> None:
    simulation = Simulation("look_alikes")
    sample = read_image(simulation.scenario.target.image)
    ours, theirs = SiftVerifier(sample), OpenCvSift(sample)
    rows = defaultdict(list)
    for group, frame in telephoto_frames(simulation, seeds):
        match, baseline = ours.verify(frame.image), theirs.found(frame.image)
        calls = {"ours": partial(ours.verify, frame.image), "theirs": partial(theirs.matches, frame.image)}
        hint = match.homography is not None and not match.found
        verdicts = baseline, match.found, baseline and not match.found, hint, match.confirmed
        rows[group].append((*verdicts, *side_by_side(calls, rounds=1).values()))
    simulation.close()
    table = []
    for group in filter(rows.__contains__, GROUPS):
        values = np.array(rows[group])
        our_ms, their_ms = values[:, 5:].mean(axis=0)
        table.append(
            (group, len(values), *values[:, :5].sum(axis=0).astype(int), their_ms, our_ms, their_ms / our_ms)
        )
    print(f"Telephoto frames of look_alikes, seeds {seeds.start} to {seeds.stop - 1}; mean times\n")
    verdicts = "OpenCV found", "found", "only OpenCV found", "hint", "confirmed"
    print_table(("frame", "frames", *verdicts, "OpenCV ms", "ms", "speed-up"), table)


def photographs() -> None:
    folder = data_folder() / "planar"
    images = {
        key: read_image(folder / key[0] / f"img{key[1]}.png") for key in product(SEQUENCES, range(1, 7))
    }
    table = []
    for name in SEQUENCES:
        ours, theirs = SiftVerifier(images[name, 1]), OpenCvSift(images[name, 1])
        errors = []
        for index in range(2, 7):
            if (match := ours.verify(images[name, index])).found:
                outline = project(np.loadtxt(folder / name / f"H1to{index}p"), corners(images[name, 1].shape))
                errors.append(np.linalg.norm(match.outline - outline, axis=1).mean())
        strangers = [image for (sequence, _), image in images.items() if sequence != name]
        verifiers = [SiftVerifier(images[name, index]) for index in range(1, 7)]
        false = sum(verifier.verify(image).found for verifier, image in product(verifiers, strangers))
        baseline = sum(theirs.found(images[name, index]) for index in range(2, 7))
        table.append((name, baseline, len(errors), np.median(errors), f"{false} of {6 * len(strangers)}"))
    print("Oxford affine sequences (Mikolajczyk et al.), img1 against the other five\n")
    print_table(
        ("sequence", "OpenCV found", "found", "median corner error, px", "found in other sequences"), table
    )

    sample, table = images["graf", 1], []
    ours, theirs = SiftVerifier(sample), OpenCvSift(sample)
    for size, key in product(((320, 240), (1600, 1200), (4000, 3000)), (("graf", 2), ("boat", 1))):
        image = cv2.resize(images[key], size, interpolation=cv2.INTER_CUBIC)
        calls = {"theirs": partial(theirs.matches, image), "ours": partial(ours.verify, image)}
        times = side_by_side(calls, rounds=1).values()
        table.append((f"{size[0]}×{size[1]}", key[0], ours.verify(image).found, *map(round, times)))
    print("graf img1 in resized photographs\n")
    print_table(("size", "photograph", "found", "OpenCV ms", "ms"), table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=100)
    parser.add_argument("--only", choices=("simulated", "photographs"))
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    if arguments.only != "photographs":
        simulated(range(arguments.first_seed, arguments.first_seed + arguments.rooms))
    if arguments.only != "simulated":
        photographs()
