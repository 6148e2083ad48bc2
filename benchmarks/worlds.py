"""The default agent in meshes and panoramas, and a frame's cost in large scenes.

python -m benchmarks.worlds [finding] [speed] [limit] [--seeds N]
"""

import argparse
import math
import time
from collections import Counter
from contextlib import closing
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.large_scenes import repeated, scanned_building
from benchmarks.measure import data_folder, print_table, side_by_side
from benchmarks.snapshots import ASSETS, phone_sample
from fovsim.experiments.agents import default_agent, load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.experiments.trials.diagnostics import EpisodeDiagnostics
from fovsim.inputs.images import read_image
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

SIGNS = ("exit", "fire", "voltage")
DIRECTIONS, BURST = 8, 5


def finding(folder: Path, seeds: int) -> None:
    """Four 20 cm signs at the default ranges. Each episode has a new sample, and in a mesh a new place."""
    data = data_folder()
    groups = {
        path.stem: [{"world": {"mesh": path}, "robot": {"position": "anywhere"}}] * 4
        for path in sorted(data.glob("scenes/*/*.gl*"))
    }
    groups["twelve panoramas"] = [
        {"world": {"panorama": path}} for path in sorted(data.glob("panoramas/*.jpg"))
    ]
    rows = []
    for name, worlds in groups.items():
        totals: Counter[str] = Counter()
        for seed in range(seeds * len(worlds)):
            totals.update(_episode(worlds[seed // seeds], seed, folder))
        rooms, found = seeds * len(worlds), f"{totals['found']} of {totals['targets']}"
        share = f"{totals['found'] / totals['targets']:.0%}"
        rows.append((name, rooms, found, share, totals["false_positives"], totals["fixations"] / rooms))
    print_table(("World", "Episodes", "Found", "Share", "False reports", "Fixations"), rows)


def _episode(world: dict, seed: int, folder: Path) -> dict[str, int]:
    image, sample = ASSETS / "signs" / f"{SIGNS[seed % len(SIGNS)]}.png", folder / f"sample {seed}.png"
    Image.fromarray(phone_sample(read_image(image), np.random.default_rng(seed))).save(sample)
    scenario = load_scenario({**world, "target": {"image": image, "sample": sample, "size": 0.2, "count": 4}})
    agent = load_agent(default_agent(scenario))
    with make_env(agent, scenario=scenario) as env, EpisodeDiagnostics(env, agent) as watched:
        result = run_episode(env, watched, seed)
        targets = watched.findings()["targets"]
    faults = [f"{t['outcome']} at {t['distance']:.1f} m" for t in targets if t["outcome"] != "found"]
    if faults := faults + ["a false report"] * result["false_positives"]:
        print(f"{next(iter(world['world'].values())).name}, {image.stem}, seed {seed}: {'; '.join(faults)}")
    return {key: result[key] for key in ("targets", "found", "false_positives", "fixations")}


def speed(folder: Path) -> None:
    """A wide frame of the default rig through `head.grab`, beside `getCameraImage` on the same bodies."""
    scenes = {
        "eight houses": repeated(folder / "houses.glb", data_folder() / "scenes/house/house.glb", 2, 4),
        "a scan of 16 rooms": scanned_building(folder / "rooms.ply", 1_050_000, 4, 7),
        "a scan of one hall": scanned_building(folder / "hall.ply", 1_000_000, 1, 14),
    }
    rows = []
    for name, path in scenes.items():
        with closing(Simulation(path)) as own, closing(Simulation(path, "bullet")) as reference:
            head, client, runs = own.reset(0), reference.world.client, []
            reference.reset(0)
            for direction in range(DIRECTIONS):
                head.turn_to(direction * math.tau / DIRECTIONS)
                arguments = camera_arguments(head.rig.camera("left"), head.pose())
                contenders = {
                    "own": lambda head=head: [head.grab("left").time for _ in range(BURST)],
                    "peer": partial(client.getCameraImage, **arguments, flags=client.ER_NO_SEGMENTATION_MASK),
                }
                runs.append(side_by_side(contenders, rounds=3))
            ours, peer = (np.mean([run[key] for run in runs]) for key in ("own", "peer"))
            rows.append((name, f"{len(own.renderer.scene.faces):,}", ours / BURST, peer, peer / ours * BURST))
    print_table(("Scene", "Triangles", "`grab`, ms", "`getCameraImage`, ms", "Ratio"), rows)


def limit(folder: Path) -> None:
    """Five million triangles over 98 m. The first reset reads the file, and cuts it unless that is cached."""
    path = scanned_building(folder / "building.ply", 5_000_000, 14, 7)
    with closing(Simulation({"extends": "exit_signs", "world": {"mesh": path}})) as simulation:
        seconds = []
        for seed in (0, 1):
            start = time.perf_counter()
            (head := simulation.reset(seed)).grab("left")
            seconds.append(time.perf_counter() - start)
        frames = side_by_side({name: partial(head.grab, name) for name in ("left", "tele")})
        row = f"{len(simulation.renderer.scene.faces):,}", *seconds, *frames.values()
    print_table(("Triangles", "First reset, s", "Next, s", "Wide frame, ms", "Telephoto, ms"), [row])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["finding", "speed", "limit"])
    parser.add_argument(
        "--seeds", type=int, default=6, help="for each panorama; a mesh gets four times as many"
    )
    arguments = parser.parse_args()
    parts = {"finding": partial(finding, seeds=arguments.seeds), "speed": speed, "limit": limit}
    with TemporaryDirectory() as folder:
        for part in arguments.parts:
            parts[part](Path(folder))


if __name__ == "__main__":
    main()
