"""A 640×480 frame through `head.grab`, beside `getCameraImage`; and what a moving poster adds to one."""

import math
import time
from collections.abc import Iterator
from functools import partial
from itertools import cycle

import cv2
import numpy as np

from benchmarks.measure import print_table, side_by_side
from fovsim.head import Head
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

SEED, DIRECTIONS, BURST = 0, 8, 10
NO_DISTORTION = (0, 0, 0, 0, 0)
IDEAL = {"distortion": NO_DISTORTION, "aperture": 0}
# Each camera gets both faults, defocused by about a pixel on the walls.
FAULTY = {"left": {"aperture": 0.005, "focus": 0.5}, "tele": {"distortion": (-0.3, 0, 0, 0, 0), "focus": 2.0}}
CHANGES = {
    "exit_signs": {
        "as shipped": {},
        "without shadows": {"light": {"shadows": 0}},
        "with an ideal lens": {"rig": {"left": IDEAL, "tele": IDEAL}},
        "with distortion and defocus": {"rig": FAULTY},
    },
    "field_rooms": {"as shipped": {}},
}


def burst(head: Head, camera: str) -> None:
    for _ in range(BURST):
        head.grab(camera)


def frames(scenario: str) -> Iterator[tuple]:
    reference = Simulation(scenario, "bullet")
    reference.reset(SEED)
    client = reference.world.client
    heads = {
        name: Simulation(load_scenario(scenario, changes)).reset(SEED)
        for name, changes in CHANGES[scenario].items()
    }
    for camera in ("left", "tele"):
        runs = []
        for direction in range(DIRECTIONS):
            contenders = {}
            for name, head in heads.items():
                head.turn_to(direction * math.tau / DIRECTIONS)
                contenders[name] = partial(burst, head, camera)
            arguments = camera_arguments(head.rig.camera(camera), head.pose())
            contenders["peer"] = partial(
                client.getCameraImage, **arguments, flags=client.ER_NO_SEGMENTATION_MASK
            )
            runs.append(side_by_side(contenders, rounds=5, clock=time.process_time))
        peer = np.mean([run["peer"] for run in runs])
        for name in heads:
            ours = np.mean([run[name] for run in runs]) / BURST
            yield (
                f"`{scenario}`, {name}",
                len(reference.renderer.scene.faces),
                camera,
                ours,
                peer,
                peer / ours,
            )


def moving_poster() -> Iterator[tuple]:
    """Each call turns the head, and grabs one frame."""

    def saccade(head: Head, camera: str, pans: Iterator[float]) -> None:
        head.move_to(next(pans), 0)
        head.grab(camera)

    for camera in ("left", "tele"):
        contenders = {}
        for name, speed in (("still", 0), ("moving", 0.05)):
            changes = {"target": {"count": 1}, "randomise": {"moving_targets": {"speed": speed}}}
            head = Simulation(load_scenario("exit_signs", changes)).reset(SEED)
            contenders[name] = partial(saccade, head, camera, cycle((0.1, -0.1)))
        still, moving = side_by_side(contenders, rounds=300, clock=time.process_time).values()
        yield camera, still, moving, f"{moving / still - 1:.0%}"


def main() -> None:
    cv2.setNumThreads(1)
    header = "Room", "Triangles", "Camera", "`grab`, ms", "`getCameraImage`, ms", "Ratio"
    print_table(header, (row for scenario in CHANGES for row in frames(scenario)))
    print_table(
        ("Camera", "A saccade and a frame, ms", "With one moving poster, ms", "Extra"), moving_poster()
    )


if __name__ == "__main__":
    main()
