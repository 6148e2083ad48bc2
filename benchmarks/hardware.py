"""One agent through the real drivers on emulated devices, against plain simulation of the same rig.

python -m benchmarks.hardware [--agent kalman] [--rig misaligned|baseless|motors] [--episodes 100]

misaligned: the default rig, whose emulated telephoto is mounted 1° off, before and after calibration.
baseless: a rig with no base and a 10.8° telephoto, against its twin.
motors: the templates for VISCA and Dynamixel, on a base, so that every sign is within reach.
"""

import argparse
import math
import time
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import yaml

from benchmarks.measure import print_table
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head.rig_file import load_rig_file
from hw_bridge.calibration.telephoto import align_telephoto
from hw_bridge.cli.bring_up import RIGS
from hw_bridge.emulators.source import EmulatedHeadSource

_CALIBRATION_ROOMS = 10**6  # seeds that no episode uses


def write_rig(path: Path, **values: Any) -> Path:
    path.write_text(yaml.safe_dump({"driver": "emulated", **values}))
    return path


def misaligned_rig(path: Path, direction_deg: float) -> tuple[Path, np.ndarray]:
    """The file, and where its telephoto really points."""
    offset = np.array([math.cos(math.radians(direction_deg)), math.sin(math.radians(direction_deg))])
    true_rig = {"tele": {"rotation_deg": [*offset.tolist(), 0]}}
    return write_rig(path, base={}, emulator={"rig": true_rig}), offset


def calibrate(rig: Path, scenario: str, room: int) -> dict[str, Any]:
    with closing(EmulatedHeadSource(load_rig_file(rig), scenario)) as stage:
        found = align_telephoto(stage.reset(_CALIBRATION_ROOMS + room))
    return {"rotation_deg": list(found.rotation_deg), "fov_deg": found.fov_deg}


def score(title: str, arguments: argparse.Namespace, **env_options: Any) -> tuple:
    agent, seeds = load_agent(arguments.agent), range(arguments.first, arguments.first + arguments.episodes)
    with make_env(agent, **{"scenario": arguments.scenario, **env_options}) as env:
        run_episode(env, agent, seeds[0])  # warms up
        start = time.process_time()
        results = [run_episode(env, agent, seed) for seed in seeds]
        cost = (time.process_time() - start) / len(seeds)
    found, targets = (sum(result[key] for result in results) for key in ("found", "targets"))
    means = (
        float(np.mean([r[key] for r in results])) for key in ("false_positives", "fixations", "task_seconds")
    )
    return title, f"{100 * found / targets:.1f}% ({found} of {targets})", *means, cost


def misaligned(folder: Path, arguments: argparse.Namespace) -> list[tuple]:
    errors = []
    for room in range(arguments.calibrations):
        rig, truth = misaligned_rig(folder / "off.yaml", 360 * room / arguments.calibrations)
        errors.append(np.linalg.norm(calibrate(rig, arguments.scenario, room)["rotation_deg"][:2] - truth))
    rig, truth = misaligned_rig(folder / "off.yaml", 135)
    tele = calibrate(rig, arguments.scenario, arguments.calibrations)
    errors.append(np.linalg.norm(tele["rotation_deg"][:2] - truth))
    header = "Calibrations of a 1° offset", "Median error, °", "Worst, °", "The one used below, °"
    print_table(header, [(len(errors), float(np.median(errors)), float(max(errors)), float(errors[-1]))])
    calibrated = write_rig(folder / "calibrated.yaml", extends=rig.name, tele=tele)
    return [
        score("Simulated", arguments),
        score("Emulated, 1° off", arguments, head=rig),
        score("Emulated, 1° off, calibrated", arguments, head=calibrated),
    ]


def baseless(folder: Path, arguments: argparse.Namespace) -> list[tuple]:
    rig = write_rig(folder / "baseless.yaml", base=None, tele={"fov_deg": 10.8})
    twin = {"extends": arguments.scenario, "rig": str(rig)}
    return [
        score("No base, 10.8°: twin", arguments, scenario=twin),
        score("No base, 10.8°: emulated", arguments, scenario=twin, head="emulated"),
    ]


def motors(folder: Path, arguments: argparse.Namespace) -> list[tuple]:
    rigs = [write_rig(folder / n, extends=str(RIGS / n), base={}) for n in ("visca.yaml", "dynamixel.yaml")]
    return [score(rig.stem, arguments, head=rig) for rig in rigs]


def main() -> None:
    rigs = {"misaligned": misaligned, "baseless": baseless, "motors": motors}
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--agent", default="kalman", help="anything that `fovsim search --agent` takes")
    parser.add_argument("--rig", choices=rigs, action="append", help="all by default")
    parser.add_argument("--scenario", default="exit_signs")
    parser.add_argument("--episodes", type=int, default=100)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--calibrations", type=int, default=11, help="besides the one that is used")
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    header = arguments.agent, "Found", "False positives", "Fixations", "Task seconds", "CPU seconds"
    with TemporaryDirectory() as folder:
        for name in arguments.rig or rigs:
            print_table(header, rigs[name](Path(folder), arguments))


if __name__ == "__main__":
    main()
