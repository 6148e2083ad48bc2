"""Trains the two PPO examples on three seeds, tests them in unseen rooms, and draws the learning curves.

python -m benchmarks.learning FOLDER [rules] [search] [gaze] [curves] [--rooms N]

Needs the extra `rl`. A policy that is already in FOLDER is not trained again. The part `rules` trains
nothing: it tests the scripted agents alone, and runs only when it is named.
"""

import argparse
import math
import os
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from benchmarks.learning_rules import NearestColour, RandomWithReaim, tuned_rules
from benchmarks.measure import print_table
from fovsim.experiments.agents import Agent, load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim_agents.predictive import Predictive
from fovsim_agents.random_gaze import RandomGaze
from fovsim_agents.ranked import Kalman

EXAMPLES = Path(__file__).parents[1] / "agents" / "examples"
SEEDS, FIRST_ROOM, TUNING_ROOMS = (0, 1, 2), 10_000, range(5000, 5060)
VIEWS, COLOUR_RULE = 5, "Five-line colour rule on `Gaze-v0`"
TARGETS, FOUND, FALSE, FIXATIONS, SECONDS, RETURN = range(6)


def trained_by(path: Path, example: str, task: str | None = None, *flags: object) -> tuple[Agent, float]:
    """The policy, and the CPU minutes that its whole training process took."""
    minutes = path.with_suffix(".minutes")
    if not path.exists():
        path.with_suffix(".monitor.csv").unlink(missing_ok=True)  # left by a run that was interrupted
        command = [sys.executable, EXAMPLES / example, *filter(None, [task]), path, *map(str, flags)]
        before = sum(os.times()[2:4])
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        minutes.write_text(str((sum(os.times()[2:4]) - before) / 60))
    return load_agent(path), float(minutes.read_text())


def trained(folder: Path, task: str, seed: int) -> tuple[Agent, float]:
    return trained_by(folder / f"{task}_{seed}.onnx", f"train_{task}.py", None, "--seed", seed)


def play(agent: Agent, rooms: int, prepare: Callable[[int], None] = lambda room: None) -> np.ndarray:
    """A row for each unseen room."""
    rows = []
    with make_env(agent, scenario="unseen_rooms") as env:
        weights = [env.reward_weights[name] for name in ("find", "false_report", "fixation", "second")]
        for room in range(rooms):
            prepare(room)
            result = run_episode(env, agent, FIRST_ROOM + room)
            counts = [result[name] for name in ("found", "false_positives", "fixations", "task_seconds")]
            rows.append([result["targets"], *counts, np.dot(weights, counts)])
    return np.array(rows)


def summary(rows: np.ndarray) -> list[str]:
    totals, means = rows.sum(0), rows.mean(0)
    found = f"{totals[FOUND]:.0f} of {totals[TARGETS]:.0f}"
    return [
        found,
        f"{totals[FALSE]:.0f}",
        f"{means[FIXATIONS]:.2f}",
        f"{means[SECONDS]:.1f}",
        f"{means[RETURN]:.3f}",
    ]


HEADER = ("Agent", "CPU minutes", "Found", "False", "Fixations", "Seconds", "Return")


def search_rules() -> dict[str, Agent]:
    tuned = tuned_rules("training_rooms", TUNING_ROOMS)
    named = {f"{name}: {rule}": rule for name, rule in tuned.items()}
    return {"`kalman`": Kalman(), **named, "`predictive`": Predictive()}


def scripted(folder: Path, rooms: int) -> None:
    agents = search_rules() | {COLOUR_RULE: NearestColour()}
    print_table(HEADER, [(name, "", *summary(play(agent, rooms))) for name, agent in agents.items()])


def search(folder: Path, rooms: int) -> None:
    policies = {f"PPO, seed {seed}": trained(folder, "search", seed) for seed in SEEDS}
    rules = search_rules()
    agents = {name: (rule, "") for name, rule in rules.items()} | policies
    results = {name: play(agent, rooms) for name, (agent, _) in agents.items()}
    print_table(HEADER, [(name, agents[name][1], *summary(rows)) for name, rows in results.items()])

    def gain(policy: str, rule: str) -> str:
        paired = results[policy][:, RETURN] - results[rule][:, RETURN]
        return f"{paired.mean():+.3f} ± {1.96 * paired.std(ddof=1) / math.sqrt(rooms):.3f}"

    gains = [(policy, *(gain(policy, rule) for rule in rules)) for policy in policies]
    print_table(("Gain in return, with 95% interval, over", *rules), gains)


def gaze(folder: Path, rooms: int) -> None:
    """In each room the random agents get the most fixations that any policy made there, rounded up."""
    policies = {f"PPO, seed {seed}": trained(folder, "gaze", seed) for seed in SEEDS}
    results = {name: play(agent, rooms) for name, (agent, _) in policies.items()}
    most = np.max([rows[:, FIXATIONS] for rows in results.values()], axis=0)
    for name, agent in {"`random`": RandomGaze(), "`random` with re-aiming": RandomWithReaim()}.items():
        results[name] = play(
            agent,
            rooms,
            lambda room, it=agent: setattr(it, "fixations_per_view", math.ceil(most[room] / VIEWS)),
        )
    results[COLOUR_RULE] = play(NearestColour(), rooms)
    minutes = {name: spent for name, (_, spent) in policies.items()}
    print_table(HEADER, [(name, minutes.get(name, ""), *summary(rows)) for name, rows in results.items()])


def curves(folder: Path, rooms: int, window: int = 40) -> None:
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, task in zip(figure.subplots(2, 3, sharex="row"), ("search", "gaze"), strict=True):
        for seed in SEEDS:
            log = np.genfromtxt(
                folder / f"{task}_{seed}.monitor.csv", delimiter=",", skip_header=1, names=True
            )
            counts = np.minimum(np.arange(len(log)) + 1, window)
            for axis, column in zip(axes, ("r", "found", "fixations"), strict=True):
                means = np.convolve(log[column], np.ones(window))[: len(log)] / counts
                axis.plot(log["l"].cumsum()[9:], means[9:], label=f"seed {seed}", linewidth=1)
                title = f"{task.title()}-v0: {'return' if column == 'r' else column}"
                axis.set(title=title, xlabel="training steps")
                axis.grid(alpha=0.3)
    figure.axes[0].legend()
    figure.savefig(folder / "learning_curves.png", dpi=90)


def main() -> None:
    parts = {"rules": scripted, "search": search, "gaze": gaze, "curves": curves}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*")
    parser.add_argument("--rooms", type=int, default=100)
    arguments = parser.parse_args()
    if not set(arguments.parts) <= set(parts) or arguments.rooms < 2:
        parser.error(f"choose parts from {', '.join(parts)}, and at least two rooms")
    arguments.folder.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    for name in arguments.parts or ("search", "gaze", "curves"):
        parts[name](arguments.folder, arguments.rooms)


if __name__ == "__main__":
    main()
