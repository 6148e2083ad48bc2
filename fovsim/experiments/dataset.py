"""Writes a scenario's labelled views, masks and boxes, for users' own recognisers."""

import json
from collections import Counter
from contextlib import closing
from itertools import chain, count
from pathlib import Path
from typing import Any

import cv2
import joblib
import numpy as np

from fovsim.envs.tasks.object_training import FIRST_SEED, Progress
from fovsim.envs.tasks.object_views import LabelledView, crowded, views_of_room
from fovsim.envs.tasks.referees import STRANGER
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import check_new_folder, whole_folder
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import Simulation
from fovsim.vision.belief import BACKGROUND

DATASET_VERSION = 1
INDEX = "dataset.json"
MAX_ROOMS = 2000
_FIRST_SEED = 2 * FIRST_SEED  # apart from episodes, and from the rooms of the built-in recogniser
_HELD_OUT = 0.15  # of the rooms, for each of validation and test
_ROOMS_WORTH_A_WORKER = 4


def write_dataset(
    scenario: Scenario,
    out: Path,
    rooms: int,
    seed: int,
    profile: str,
    renderer: str,
    progress: Progress,
    jobs: int | None = None,
) -> dict[str, Any]:
    """`out` appears only once it is complete. Returns the index, without its list of views.

    Rooms do not depend on each other, so any number of `jobs` writes the same files.
    """
    if not 3 <= rooms <= MAX_ROOMS:
        raise InputError(f"--rooms must be from 3 (one for each split) to {MAX_ROOMS}, not {rooms}.")
    check_new_folder(out)
    held_out = max(round(_HELD_OUT * rooms), 1)
    splits = ["train"] * (rooms - 2 * held_out) + ["validation"] * held_out + ["test"] * held_out
    without_strangers = crowded(scenario)
    jobs = min(jobs or max(min(joblib.cpu_count(), rooms // _ROOMS_WORTH_A_WORKER), 1), rooms)
    first_seed = _FIRST_SEED + seed * MAX_ROOMS
    with whole_folder(out) as folder:
        work = (
            joblib.delayed(_write_room)(
                without_strangers if split == "train" else scenario,
                first_seed + room,
                profile,
                renderer,
                folder,
                split,
                room,
            )
            for room, split in enumerate(splits)
        )
        with closing(joblib.Parallel(jobs, return_as="generator")(work)) as written:
            steps = zip(progress(range(rooms), "Looking round rooms"), written, strict=True)
            views = [view for _, of_room in steps for view in of_room]
        index = {
            "format": "fovsim-dataset",
            "version": DATASET_VERSION,
            "scenario": scenario.name,
            "seed": seed,
            "profile": profile,
            "classes": scenario.classes,
            "rooms": Counter(splits),
            "images": Counter(view["split"] for view in views),
        }
        (folder / INDEX).write_text(json.dumps({**index, "views": views}), encoding="utf-8")
    return index


def _write_room(
    scenario: Scenario, seed: int, profile: str, renderer: str, folder: Path, split: str, room: int
) -> list[dict[str, Any]]:
    cv2.setNumThreads(1)
    names = folder_names(scenario.classes)
    with closing(Simulation(scenario, renderer)) as simulation:
        return [
            _save(view, folder, split, names[view.label], room, number)
            for number, view in enumerate(views_of_room(simulation, seed, profile))
            if not (split == "train" and view.label == STRANGER)
        ]


def folder_names(classes: list[str]) -> dict[str, str]:
    """A label is the user's own text. Each must give one folder of its own, on any file system."""
    names: dict[str, str] = {}
    for label in (BACKGROUND, STRANGER, *classes):
        name = "".join(letter if letter.isalnum() or letter in " -" else "_" for letter in label[:60]) or "_"
        taken = {each.casefold() for each in names.values()}
        spellings = chain([name], (f"{name}_{number}" for number in count(2)))
        names[label] = next(each for each in spellings if each.casefold() not in taken)
    return names


def _save(view: LabelledView, folder: Path, split: str, name: str, room: int, number: int) -> dict[str, Any]:
    sighting, files = view.sighting, {}
    for kind, pixels in (
        ("image", cv2.cvtColor(sighting.frame.image, cv2.COLOR_RGB2BGR)),
        ("mask", sighting.mask * np.uint8(255)),
        ("true_mask", view.true_mask * np.uint8(255)),
    ):
        path = Path(f"{kind}s", split, name, f"{room:04}_{number:03}.png")
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(cv2.imencode(".png", pixels)[1].tobytes())
        files[kind] = path.as_posix()
    box = list(cv2.boundingRect(view.true_mask.view(np.uint8))) if view.true_mask.any() else None
    facts = {"box": box, "camera": sighting.camera, "distance": round(view.distance, 3)}
    return {"split": split, "room": room, "label": view.label, **files, **facts}
