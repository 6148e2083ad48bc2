"""The default agent on a stand-in ROS 2 robot, against plain simulation.

python -m benchmarks.ros_robot [--episodes 50] [--first 0] [--live]

By default the robot runs on virtual time, without ROS. With --live it is an rclpy node, and each room is
searched by `fovsim search` in real time, in a network namespace of its own. That needs ROS 2.
"""

import argparse
import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from benchmarks.measure import print_table
from benchmarks.stand_in.network import private_network
from benchmarks.stand_in.virtual import RIG, StandInSource
from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.simulation import Simulation

SCENARIO, SIGN = "exit_signs", ASSETS / "signs/exit.png"


def write_survey(path: Path, scenario: Any, seed: int) -> Path:
    with closing(Simulation(scenario)) as room:
        room.reset(seed)
        targets = [room.truth.centre(body).tolist() for body in room.truth.bodies("target")]
    path.write_text(json.dumps({"version": 1, "targets": targets}))
    return path


def simulated(seed: int, folder: Path, **options: Any) -> dict[str, Any]:
    agent = load_agent("predictive")
    with make_env(agent, scenario=SCENARIO, **options) as env:
        return run_episode(env, agent, seed)


def virtual(seed: int, folder: Path) -> dict[str, Any]:
    with closing(StandInSource(SCENARIO)) as source, source.reset(seed) as head:
        return simulated(
            seed, folder, head=head, target=SIGN, truth=write_survey(folder / "survey.yaml", SCENARIO, seed)
        )


def live(seed: int, folder: Path) -> dict[str, Any]:
    survey, out = write_survey(folder / "survey.yaml", SCENARIO, seed), folder / str(seed)
    with private_network(folder) as network:
        network.wait_for(network.robot(SCENARIO, seed), "READY")
        search = network.fovsim("search", "--head", RIG, "--target", SIGN, "--truth", survey, "--out", out)
        assert search.finish() == 0, search.output
    return json.loads((out / "result.json").read_text())


def row(title: str, results: list[dict[str, Any]]) -> tuple:
    found, targets, false = (
        sum(each[key] for each in results) for key in ("found", "targets", "false_positives")
    )
    fixations = [each["fixations"] for each in results]
    return (
        title,
        f"{found / targets:.1%} ({found} of {targets})",
        false,
        float(np.mean(fixations)),
        max(fixations),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--live", action="store_true")
    arguments = parser.parse_args()
    seeds = range(arguments.first, arguments.first + arguments.episodes)
    robot = {"Stand-in, over rclpy": live} if arguments.live else {"Stand-in, on virtual time": virtual}
    with TemporaryDirectory() as folder:
        heads = {"Simulated": simulated, **robot}.items()
        rows = (row(title, [search(seed, Path(folder)) for seed in seeds]) for title, search in heads)
        print_table(("Head", "Found", "False reports", "Fixations", "At most"), rows)


if __name__ == "__main__":
    main()
