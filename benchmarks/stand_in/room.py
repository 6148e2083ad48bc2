"""The stand-in's pixels, from fovsim's simulator."""

import numpy as np

from benchmarks.stand_in.robot import Angles, Lens, Robot
from fovsim.head import Pose
from fovsim.sim.simulation import Simulation


def robot_in(room: Simulation, seed: int, frame_rate: float = 10) -> Robot:
    """To save time, a still camera's picture is drawn once, and only a few of its pixels flicker."""
    head, cameras, noise = room.reset(seed), room.scenario.rig.cameras, np.random.default_rng(seed)
    drawn: dict[str, tuple[Angles, np.ndarray]] = {}

    def draw(name: str, angles: Angles, time: float) -> np.ndarray:
        if name not in drawn or drawn[name][0] != angles:
            drawn[name] = angles, head.picture(name, cameras[name], (Pose(*angles),) * 3, f"{time:.3f}")
        picture = drawn[name][1].copy()
        picture[0, :4] = noise.integers(256, size=(4, 3))
        return picture

    left = cameras["left"].position[1]
    lenses = {
        name: Lens(
            *camera.size, camera.fx, camera.distortion, (left - camera.position[1]) * (name == "right")
        )
        for name, camera in cameras.items()
    }
    return Robot(draw, lenses, frame_rate)
