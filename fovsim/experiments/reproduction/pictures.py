"""Frames from the simulated room, for the measurements that need pictures but no data set."""

import math
from functools import cache
from pathlib import Path

import numpy as np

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
    return image, target.image
