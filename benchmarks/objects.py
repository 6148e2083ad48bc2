"""Naming the objects in unseen rooms, with and without masks, and the speed of the whole chain.

    python -m benchmarks.objects [--rooms 40] [PART ...]

The parts are speed, robust, ycb, robust-unmasked, paper and paper-unmasked.

Each condition trains its recogniser once, in other rooms. Settings were tuned on seeds 1000 to 1039.
`ycb` needs FOVSIM_DATA. Each scanned mesh is in its room twice: on a stand, and on the furniture.
"""

import argparse
import math
import os
from collections import defaultdict
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import print_table, side_by_side
from fovsim.envs.recognize import RecognizeEnv
from fovsim.experiments.episode import run_episode
from fovsim.gaze.objects.events import Naming
from fovsim.vision import STC, segment
from fovsim.vision.belief import Belief
from fovsim.vision.saliency_map import peak
from fovsim.vision.segmentation.objectness import find_things
from fovsim_agents.recognize import Recognize

CONDITIONS = ("robust", "ycb", "robust-unmasked", "paper", "paper-unmasked")
FIRST_ROOM = 100
IN_VIEW = 0.02  # of the picture
SIDE_BY_SIDE = 0.07  # metres between bounding boxes
Tally = defaultdict[str, list[float]]


def note_answer(env: RecognizeEnv, tally: Tally, event: object) -> None:
    if not isinstance(event, Naming):
        return
    referee = env.referee
    ids = referee.ids(event.sighting)
    body = referee.subject(event.sighting, ids)
    truth, is_unknown = referee.label_of(body), event.answer == "unknown"
    if truth == "background":
        tally["False names on background"].append(not is_unknown)
    elif truth == "stranger":
        name = next(each.item.label for each in env.truth.bodies() if each.id == body)
        tally["Strangers unknown"].append(is_unknown)
        tally[f"Strangers unknown: {name}"].append(is_unknown)
    else:
        is_right = event.answer == truth
        others = np.isin(ids, [each for each in referee.labels if each != body]).mean() >= IN_VIEW
        company = "two or more in view" if others else "one in view"
        for row in ("Named rightly", f"Named rightly: {company}", f"Named rightly: {event.sighting.camera}"):
            tally[row].append(is_right)
        tally["Named wrongly"].append(not is_right and not is_unknown)
        if event.probabilities:
            for row in ("True class's probability", f"True class's probability: {company}"):
                tally[row].append(event.probabilities[0][truth])
        if is_right:
            tally["Frames to belief"].append(event.attempts)


def note_room(env: RecognizeEnv, tally: Tally) -> None:
    referee, truth = env.referee, env.truth
    corners = {body.id: truth.corners(body) for body in truth.bodies("object", "stranger", "user")}
    for body in referee.targets:
        own = corners[body.id]
        gaps = [
            np.maximum(other.min(0) - own.max(0), own.min(0) - other.max(0)).max()
            for other in corners.values()
            if other is not own
        ]
        tally["Objects reached"].append(body.id in referee.subjects)
        company = "side by side" if min(gaps) < SIDE_BY_SIDE else "alone"
        for row in ("Objects reached and named", f"Objects reached and named: {company}"):
            tally[row].append(body.id in referee.found)
        if body.id not in referee.found:
            tally[f"Missed: {body.item.label}"].append(1)
    tally["False names a room"].append(referee.false_positives)
    tally["Fixations a room"].append(env.search.fixations)
    tally["Frames a room"].append(env.search.attempts)
    tally["Robot seconds a room"].append(env.search.seconds)


def ycb_meshes() -> dict[str, Path]:
    found = sorted(Path(os.environ["FOVSIM_DATA"], "ycb", "meshes").glob("*/textured.obj"))
    return {path.parent.name: path for path in found}


def ycb_room() -> dict:
    loose = [{"mesh": path, "label": label} for label, path in ycb_meshes().items()]
    ring = np.linspace(0, math.tau, len(loose), endpoint=False).tolist()
    stood = [
        {**each, "position": [2 * math.cos(angle), 2 * math.sin(angle), 0.8]}
        for each, angle in zip(loose, ring, strict=True)
    ]
    return {"extends": "objects", "objects": stood + loose, "exhibits": {"classes": [], "count": 0}}


def measure(condition: str, rooms: int) -> Tally:
    """Rows count answers, apart from those on objects and rooms. One object may draw several answers."""
    tally: Tally = defaultdict(list)
    profile, _, unmasked = condition.partition("-")
    agent = Recognize()
    scenario, profile = (ycb_room(), "robust") if condition == "ycb" else ("objects", profile)
    with RecognizeEnv(scenario, profile=profile, masks=not unmasked, **agent.env_kwargs) as env:
        env.listeners.append(partial(note_answer, env, tally))
        for seed in range(FIRST_ROOM, FIRST_ROOM + rooms):
            run_episode(env, agent, seed)
            note_room(env, tally)
    return tally


def speed() -> None:
    with RecognizeEnv() as env:
        env.reset(seed=0)
        image, recognizer, rate = env.search.view.image, env.task.namer.model, env.search.head.rig.frame_rate
        focal_length = env.search.view.left.camera.fx
    belief = Belief(recognizer.classes_)

    def chain(saliency):
        heat = saliency(image)
        point = np.multiply(peak(heat), image.shape[1] / heat.shape[1])
        result = recognizer.recognize([image], [segment(image, point)])
        belief.update(result.probabilities[0], result.familiar[0])

    times = side_by_side(
        {
            "STC, mask, HMAX and belief": partial(chain, STC()),
            "Scoring the patches, which an episode does once a view": lambda: find_things(
                image, focal_length
            ),
        },
        rounds=41,
    )
    rows = [(name, taken, 1000 / taken / rate) for name, taken in times.items()]
    print_table(("One 640×480 frame, one core", "ms", "Times the camera's rate"), rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", default=["speed", *CONDITIONS])
    parser.add_argument("--rooms", type=int, default=40)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - {"speed", *CONDITIONS}:
        parser.error(f"unknown part: {', '.join(unknown)}")
    cv2.setNumThreads(1)
    threadpool_limits(1)
    if "speed" in arguments.parts:
        speed()
    if "ycb" in arguments.parts and "FOVSIM_DATA" not in os.environ:
        print("Passing over ycb, since FOVSIM_DATA is not set.")
        arguments.parts.remove("ycb")
    tallies = {name: measure(name, arguments.rooms) for name in CONDITIONS if name in arguments.parts}
    rows = [
        (
            row,
            *(
                f"{np.mean(each[row]):.3f} ({len(each[row])})" if each[row] else ""
                for each in tallies.values()
            ),
        )
        for row in sorted({row for tally in tallies.values() for row in tally})
    ]
    if rows:
        print_table((f"Mean (count) in {arguments.rooms} rooms", *tallies), rows)


if __name__ == "__main__":
    main()
