"""Posters that move. Where they are depends on the clock alone, so any moment can be shown again."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fovsim.head.camera import gaze_rotation
from fovsim.sim.scenario.randomisation import Randomisation
from fovsim.sim.world.plan import WorldPlan

_LAYER = 0.0001  # each mover stands this much further off the wall, so that two never share a plane
_CORNER_GAP = 0.05


@dataclass(frozen=True, eq=False)
class Slide:
    """To and fro at constant speed, between `least` and `most` metres along `direction` from `origin`."""

    origin: list[float]
    direction: list[float]
    least: float
    most: float
    velocity: float

    def path(self, step: float) -> np.ndarray:
        return self.origin + np.arange(self.least, self.most + step, step)[:, None] * self.direction

    def position(self, time: float) -> tuple[float, ...]:
        (x, y, z), (dx, dy, dz) = self.origin, self.direction
        along = slid(self.least, self.most, self.velocity, time)
        return x + dx * along, y + dy * along, z + dz * along


def slid(least: float, most: float, velocity: float, time: float) -> float:
    length = most - least
    return least + abs((velocity * time - least + length) % (2 * length) - length)


def draw_slides(spec: Randomisation, plan: WorldPlan, seed: int) -> Iterator[tuple[int, Slide]]:
    """Each moving poster's index in the plan. Look-alikes move as targets do; both pass in front."""
    rng, layer = np.random.default_rng([seed, 2]), 0
    for kinds, motion in (
        (("distractor",), spec.moving_distractors),
        (("target", "look_alike"), spec.moving_targets),
    ):
        for index, item in enumerate(plan.items if motion.speed[1] else ()):
            if item.kind not in kinds or rng.random() >= motion.share:
                continue
            outwards, along, _ = gaze_rotation(item.rotation[2], 0).T
            reach = np.abs(along) @ plan.size / 2 - item.model.bounds[1, 1] - _CORNER_GAP
            here = along @ item.position
            back, forth = item.leeway or (-reach - here, reach - here)
            least, most = max(-motion.travel, back), min(motion.travel, forth)
            velocity = rng.uniform(*motion.speed) * rng.choice([-1, 1])
            layer += 1
            if least < most:
                origin = item.position + outwards * layer * _LAYER
                yield index, Slide(origin.tolist(), along.tolist(), float(least), float(most), velocity)
