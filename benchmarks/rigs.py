"""The default agent on each kind of rig, simulated and through the real drivers on emulated devices.

python -m benchmarks.rigs [KIND ...] [--episodes 25] [--scenario exit_signs]
"""

import argparse
import math
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import yaml

from benchmarks.measure import print_table
from fovsim.envs.search import SearchEnv
from fovsim.experiments.episode import run_episode
from fovsim.gaze.events import Detection
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.truth import GroundTruth
from fovsim_agents.predictive import Predictive
from hw_bridge.cli.bring_up import RIGS

FIRST_SEED = 10_000  # tuning used seeds below this
KINDS = ("two-cameras", "fixed-wide", "zoom", "crop", "visca", "dynamixel")
_BASE = {"base": {"speed_deg": 18}}  # as the default rig has, so that no sign is behind the head
HEADER = (
    *("Rig", "Head", "Targets", "Found", "Out of sight", "False positives", "Fixations", "Clock, s"),
    *("With a range", "Range error, median"),
)


def measure(kind: str, is_emulated: bool, scenario: str, seeds: range, folder: Path) -> tuple:
    file, agent = folder / f"{kind}.yaml", Predictive()
    file.write_text(yaml.safe_dump({"extends": str(RIGS / file.name), "driver": "emulated", **_BASE}))
    results, errors = [], []
    room = load_scenario(scenario, {"rig": file})
    with SearchEnv(room, head=file if is_emulated else None, **agent.env_kwargs) as env:
        for seed in seeds:
            results.append(run_episode(env, agent, seed))
            assert env.truth
            errors += [range_error(each, env.truth) for each in env.search.detections]

    def total(key: str) -> float:
        return sum(result[key] for result in results)

    measured = [error for error in errors if not math.isnan(error)]
    return (
        *(kind, "emulated" if is_emulated else "simulated", total("targets")),
        f"{total('found') / total('targets'):.1%}",
        *(sum(len(result["out_of_sight"]) for result in results), total("false_positives")),
        *(f"{total(key) / len(seeds):.1f}" for key in ("fixations", "task_seconds")),
        f"{len(measured) / max(len(errors), 1):.0%}",
        f"{np.median(measured):.1%}" if measured else "–",
    )


def range_error(detection: Detection, truth: GroundTruth) -> float:
    """As a share of the true range; NaN if it claims none."""
    if not detection.has_range:
        return math.nan
    eye = detection.frame.camera.placement(detection.frame.pose)[1]
    sign = truth.posters_by_angle(detection.frame, detection.position)[0][1]
    return abs(math.dist(detection.position, eye) / math.dist(truth.centre(sign), eye) - 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[k for k in KINDS if (RIGS / f"{k}.yaml").exists()])
    parser.add_argument("--episodes", type=int, default=25)
    parser.add_argument("--first-seed", type=int, default=FIRST_SEED)
    parser.add_argument("--scenario", default="exit_signs")
    arguments = parser.parse_args()
    seeds = range(arguments.first_seed, arguments.first_seed + arguments.episodes)
    with TemporaryDirectory() as folder:
        rows = (
            measure(kind, is_emulated, arguments.scenario, seeds, Path(folder))
            for kind in arguments.kinds
            for is_emulated in (False, True)
        )
        print_table(HEADER, rows)


if __name__ == "__main__":
    main()
