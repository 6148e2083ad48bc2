"""A 640×480 frame through `head.grab`, beside `getCameraImage`, in one frozen room."""

import math
from functools import partial

import numpy as np

from benchmarks.measure import print_table, side_by_side
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

SEED, DIRECTIONS, BURST = 0, 8, 10
NO_DISTORTION = (0, 0, 0, 0, 0)
IDEAL = {"distortion": NO_DISTORTION, "aperture": 0}
# Each camera gets both faults, defocused by about a pixel on the walls.
LENSES = {
    "light, exposure, noise": {"left": IDEAL, "tele": IDEAL},
    "with distortion and defocus": {
        "left": {"aperture": 0.005, "focus": 0.5},
        "tele": {"distortion": (-0.3, 0, 0, 0, 0), "focus": 2.0},
    },
    "the default rig": {},
}


def main() -> None:
    reference = Simulation("exit_signs", "bullet")
    reference.reset(SEED)
    print(f"exit_signs, seed {SEED}: {len(reference.renderer.scene.faces)} triangles\n")
    client = reference.world.client
    heads = {
        name: Simulation(load_scenario("exit_signs", {"rig": rig})).reset(SEED)
        for name, rig in LENSES.items()
    }
    rows = []
    for camera in ("left", "tele"):
        runs = []
        for direction in range(DIRECTIONS):
            contenders = {}
            for name, head in heads.items():
                head.turn_to(direction * math.tau / DIRECTIONS)
                contenders[name] = lambda head=head, camera=camera: [
                    head.grab(camera).time for _ in range(BURST)
                ]
            arguments = camera_arguments(head.rig.camera(camera), head.pose())
            flags = client.ER_NO_SEGMENTATION_MASK
            contenders["peer"] = partial(client.getCameraImage, **arguments, flags=flags)
            runs.append(side_by_side(contenders, rounds=5))
        peer = np.mean([run["peer"] for run in runs])
        for name in heads:
            ours = np.mean([run[name] for run in runs]) / BURST
            rows.append((camera, name, ours, peer, peer / ours))
    print_table(("Camera", "Sensor model", "`grab`, ms", "`getCameraImage`, ms", "Ratio"), rows)


if __name__ == "__main__":
    main()
