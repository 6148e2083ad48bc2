"""The choices that Xu et al. leave open, tried on tuning rooms. `fovsim reproduce` uses other rooms.

    python -m benchmarks.xu_choices [attention] [matches]

`attention` replays each room's four views. A fixation finds a target if the telephoto, aimed at the
candidate, would show half of it, so no verifier is needed and a row takes about a second.
"""

import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from benchmarks.measure import print_table
from fovsim.gaze.codes import SLOTS
from fovsim.gaze.search import move_head
from fovsim.head import Frame, Head, Pose
from fovsim.head.camera import bearing, wrap_angle
from fovsim.inputs.images import read_image
from fovsim.reproduction.findings import FIELD, SCENARIOS
from fovsim.sim.simulation import Simulation
from fovsim.sim.truth import GroundTruth
from fovsim.vision import SiftVerifier
from fovsim.vision.itti_koch.model import IttiKoch
from fovsim.vision.proposals.regions import find_regions
from fovsim.vision.sift.sample import matched_places
from fovsim.vision.weights import KalmanWeights, LatestWeights

FIRST_SEED, ROOMS = 1000, 20
TELEPHOTO, INHIBITION = np.radians([5, 3.75]), math.radians(3)


class Choice(NamedTuple):
    iterative: bool
    threshold: float
    split: bool = False
    measurement_noise: float = 0.01


CHOICES = {
    **{f"1998, threshold {each}": Choice(False, each) for each in (0.2, 0.35, 0.5)},
    **{f"Iterative, threshold {each}": Choice(True, each) for each in (0.005, 0.02, 0.05, 0.35)},
    "Iterative, 0.02, a candidate for each peak": Choice(True, 0.02, split=True),
    "Iterative, 0.02, a slower filter": Choice(True, 0.02, measurement_noise=0.3),
}


class Room(NamedTuple):
    views: list[Frame]
    targets: list[np.ndarray]
    """Their outlines."""


def rooms(scenario: str, first: int, count: int) -> Iterator[tuple[Head, GroundTruth]]:
    simulation = Simulation(scenario)
    for seed in range(FIRST_SEED + first, FIRST_SEED + first + count):
        yield simulation.reset(seed), simulation.truth


def look_round(head: Head, truth: GroundTruth) -> Room:
    views, hidden = [], truth.out_of_sight(truth.targets())
    for quarter in range(4):
        move_head(head, Pose(0, 0, quarter * math.pi / 2))
        views.append(head.grab("left"))
    return Room(views, [truth.outline(body) for body in truth.targets() if body not in hidden])


def directions(view: Frame, points: np.ndarray) -> np.ndarray:
    """(n, 2): azimuth from the view's middle, and elevation."""
    angles = (bearing(point - view.camera.placement(view.pose)[1]) for point in points)
    return np.reshape([(wrap_angle(azimuth - view.yaw), elevation) for azimuth, elevation in angles], (-1, 2))


def shows_half(aim: np.ndarray, corners: np.ndarray) -> bool:
    """Or is half filled by it. A box that wraps round lies behind the head."""
    low, high = corners.min(0), corners.max(0)
    shared = (np.minimum(high, aim + TELEPHOTO / 2) - np.maximum(low, aim - TELEPHOTO / 2)).clip(0).prod()
    return high[0] - low[0] < math.pi and shared >= min((high - low).prod(), TELEPHOTO.prod()) / 2


def search(room: Room, choice: Choice, learner: LatestWeights | None) -> tuple[int, int]:
    """The targets found, and the fixations."""
    model, found, fixations = IttiKoch("paper", iterative=choice.iterative), set(), 0
    for view in room.views:
        features, visited = model.features(view.image), []
        targets = [directions(view, outline) for outline in room.targets]
        has_learnt = True
        while has_learnt:
            saliency, has_learnt = model.combine(features, learner and learner.values), False
            for region in find_regions(saliency, view.camera.size, choice.threshold, choice.split)[:SLOTS]:
                (aim,) = directions(view, view.camera.back_project([region.centroid], 3, view.pose))
                if any(math.dist(aim, each) < INHIBITION for each in visited):
                    continue
                visited.append(aim)
                new = {index for index, corners in enumerate(targets) if shows_half(aim, corners)} - found
                found |= new
                if has_learnt := bool(new and learner):
                    learner.update(model.measure(features, region.mask))
                    break
        fixations += len(visited)
    return len(found), fixations


def attention() -> None:
    posters = (room for n, name in enumerate(SCENARIOS) for room in rooms(name, n * ROOMS, ROOMS))
    for name, made in (("Posters", posters), (FIELD, rooms(FIELD, len(SCENARIOS) * ROOMS, 30))):
        seen, rows = [look_round(*room) for room in made], []
        targets = sum(len(room.targets) for room in seen)
        for label, choice in CHOICES.items():
            cells = []
            for make in (
                lambda _: None,
                lambda _: LatestWeights(),
                lambda noise: KalmanWeights(1, 0.001, noise),
            ):
                found, fixations = np.sum(
                    [search(r, choice, make(choice.measurement_noise)) for r in seen], 0
                )
                cells.append(f"{found / targets:.0%} in {fixations / len(seen):.0f}")
            rows.append((label, *cells))
        print_table((f"{name}, {len(seen)} rooms", "(b)", "(c)", "(d)"), rows)


def matches() -> None:
    """Telephoto frames of every poster, in two rooms for each target."""
    rng, counts = np.random.default_rng(0), {"target": [], "distractor": []}
    for number, scenario in enumerate(SCENARIOS):
        verifier = SiftVerifier(read_image(Simulation(scenario).scenario.all_targets[0].image), "paper")
        for head, truth in rooms(scenario, 2 * number, 2):
            for body in truth.bodies(*counts):
                point = truth.centre(body) + rng.normal(0, 0.03, 3)
                move_head(head, head.rig.aim(point, bearing(point)[0]))
                pairs = verifier.pairs(head.grab("tele").image)
                counts[body.item.kind].append(
                    (len(pairs.ratios), matched_places(pairs), verifier.samples[0].threshold)
                )
    rows = [
        (kind, len(each), *(f"{min(column)} to {max(column)}" for column in zip(*each, strict=True)))
        for kind, each in counts.items()
    ]
    print_table(("Poster", "Frames", "Matches", "Places of the sample matched", "Threshold"), rows)


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {"attention": attention, "matches": matches}
    for part in sys.argv[1:] or parts:
        parts[part]()
