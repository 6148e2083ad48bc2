"""Whole searches: what each agent finds, and what that costs. Nothing here depends on wall time.

python -m benchmarks.search [paper] [predictive] [photographs] [anywhere] [snapshots] [bullet] [--share 0.25]
"""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from PIL import Image

from benchmarks.measure import data_folder, print_table
from fovsim.experiments.trials import run_trials

FIRST_SEED = 10_000  # tuning used seeds below this
POSTERS = ["exit_signs", "fire_signs", "hazard_signs"]
HEADER = (
    "Rooms",
    "Agent",
    "Episodes",
    "Targets",
    "Found",
    "False positives",
    "Fixations",
    "Clock, s",
    "Table I, s",
)


def measure(rooms: str, scenarios: list, agents: list[str], episodes: int, **options: object) -> list[tuple]:
    """One row for each agent, pooled over the scenarios, each of which gets seeds of its own."""
    each, pooled = max(1, episodes // len(scenarios)), defaultdict(list)
    for index, scenario in enumerate(scenarios):
        seeds = range(FIRST_SEED + index * each, FIRST_SEED + (index + 1) * each)
        with TemporaryDirectory() as folder:
            summary = run_trials(scenario, agents, seeds, Path(folder, "trial"), **options)
        assert not summary["failed"]
        for condition in summary["conditions"]:
            pooled[condition["agent"]].append(condition)
    rows = []
    for agent, conditions in pooled.items():
        keys = ("targets", "found", "false_positives", "fixations", "task_seconds", "table_i_seconds")
        targets, found, false, *means = np.array([[c[key] for key in keys] for c in conditions], float).sum(0)
        rate = f"{found / targets:.1%}" if targets else "–"
        counts = each * len(scenarios), int(targets), rate, round(false * each)
        rows.append((rooms, agent, *counts, *(f"{total / len(scenarios):.1f}" for total in means)))
    return rows


def photograph_rooms(folder: Path) -> list[dict]:
    """Each real sign, cropped to its box, among real photographs and with a scanned mesh."""
    data, rooms = data_folder(), []
    with (data / "signs_close/boxes.csv").open() as boxes:
        for name, *box in list(csv.reader(boxes))[1:]:
            Image.open(data / "signs_close/images" / name).crop([float(edge) for edge in box]).save(
                folder / name
            )
            target = {"image": str(folder / name), "size": [0.20, 0.14]}
            distractors = {"images": str(data / "masks/images"), "count": 24}
            objects = [{"urdf": str(data / "meshes/ycb_banana/model.urdf"), "position": [2.2, 0.3, 1.0]}]
            rooms.append(
                {"extends": "exit_signs", "target": target, "distractors": distractors, "objects": objects}
            )
    return rooms


def anywhere(sizes: tuple[float, ...]) -> list[dict]:
    signs = ("exit", "fire", "voltage")
    targets = ({"image": f"fovsim:signs/{sign}.png", "size": size} for sign in signs for size in sizes)
    return [
        {"extends": "exit_signs", "target": {**t, "count": [0, 8], "placement": "anywhere"}} for t in targets
    ]


def from_snapshots() -> list[tuple[str, dict]]:
    """The sample is a made-up phone picture of the sign. Look-alikes differ by a word or by small print."""

    def room(base: str = "look_alikes", **target: object) -> dict:
        return {"extends": base, "snapshot": {}, "target": target}

    def sized(metres: float) -> dict:
        few = {"look_alikes": {"count": 3}, "distractors": {"count": 6}}
        return room(size=metres, count=2, placement="anywhere") | few

    return [
        ("exit_signs", room("exit_signs")),
        ("look_alikes", room()),
        ("exit_signs, a fifth hidden", room("exit_signs", hidden=0.2)),
        *((f"{metres} m signs with look-alikes", sized(metres)) for metres in (0.09, 0.55, 1.1)),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "parts", nargs="*", default=["paper", "predictive", "photographs", "anywhere", "snapshots", "bullet"]
    )
    parser.add_argument("--share", type=float, default=1, help="of the usual number of episodes")
    arguments = parser.parse_args()
    with TemporaryDirectory() as folder:
        ours = ["predictive"]
        parts = {
            "paper": lambda: [
                ("exit_signs", ["exit_signs"], ["kalman", "top-down", "bottom-up"], 50, {}),
                ("exit_signs", ["exit_signs"], ["random"], 10, {}),
                ("exit_signs", ["exit_signs"], ["exhaustive"], 4, {}),
                ("look_alikes", ["look_alikes"], ["kalman"], 20, {}),
            ],
            "predictive": lambda: [(name, [name], ours, 200, {}) for name in [*POSTERS, "look_alikes"]],
            "photographs": lambda: [
                (
                    "crops of real signs, among photographs",
                    photograph_rooms(Path(folder)),
                    [agent],
                    episodes,
                    {},
                )
                for agent, episodes in (("predictive", 200), ("kalman", 48))
            ],
            "anywhere": lambda: [
                ("0 to 8 signs of 15 or 24 cm, anywhere", anywhere((0.15, 0.24)), ours, 204, {}),
                ("randomised_rooms", ["randomised_rooms"], ours, 200, {}),
            ],
            "snapshots": lambda: [
                (f"{name}, from a snapshot", [room], ours, 50, {}) for name, room in from_snapshots()
            ],
            "bullet": lambda: [("exit_signs, `bullet`", ["exit_signs"], ours, 20, {"renderer": "bullet"})],
        }
        jobs = [job for part in arguments.parts for job in parts[part]()]
        rows = (
            row
            for rooms, scenarios, agents, episodes, options in jobs
            for row in measure(rooms, scenarios, agents, round(episodes * arguments.share), **options)
        )
        print_table(HEADER, rows)


if __name__ == "__main__":
    main()
