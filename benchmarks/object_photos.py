"""Finding objects in real photographs, as `fovsim search PHOTO --target MESH` does.

    FOVSIM_DATA=... python -m benchmarks.object_photos [--recognizer MODEL.npz] [--only LABEL]

It reads ycb/meshes/LABEL/textured.obj, ycb/photos and ycb/boxes.csv. All the meshes are sought at once,
unless --only names one. A report is true if its pixel lies in a box of its label. An object that is mostly
hidden counts neither way. Settings were tuned on every second video, from the first.
"""

import argparse
import csv
import os
from collections import Counter, defaultdict
from pathlib import Path

import cv2

from benchmarks.measure import print_table
from benchmarks.objects import ycb_meshes
from fovsim.envs.recognize import RecognizeEnv
from fovsim.experiments.episode import run_episode
from fovsim_agents.recognize import Recognize

COLUMNS = ("Photographs", "Objects", "Found", "False reports", "Fixations")


def score(detections: list[dict], boxes: list[dict[str, str]]) -> dict[str, int]:
    def is_in(detection: dict, box: dict[str, str]) -> bool:
        x, y = detection["pixel"] or (-1, -1)
        left, top, right, bottom = (float(box[key]) for key in ("xmin", "ymin", "xmax", "ymax"))
        return detection["label"] == box["object"] and left <= x <= right and top <= y <= bottom

    visible = [box for box in boxes if box["mostly_hidden"] != "1"]
    return {
        "Objects": len(visible),
        "Found": sum(any(is_in(each, box) for each in detections) for box in visible),
        "False reports": sum(not any(is_in(each, box) for box in boxes) for each in detections),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--recognizer")
    parser.add_argument("--only")
    arguments, folder = parser.parse_args(), Path(os.environ["FOVSIM_DATA"], "ycb")
    meshes = {label: path for label, path in ycb_meshes().items() if arguments.only in (None, label)}
    boxes = defaultdict(list)
    for row in csv.DictReader((folder / "boxes.csv").read_text().splitlines()):
        boxes[row["photo"]] += [row] * (row["object"] in meshes)
    tuned_on = sorted({photo[:4] for photo in boxes})[::2]
    cv2.setNumThreads(1)
    tallies: dict[str, Counter] = defaultdict(Counter)
    for photo, own in boxes.items():
        with RecognizeEnv(folder / "photos" / photo, target=meshes, recognizer=arguments.recognizer) as env:
            result = run_episode(env, Recognize(), 0)
        tally = tallies["Tuned on" if photo[:4] in tuned_on else "Others"]
        tally.update(score(result["detections"], own), Photographs=1, Fixations=result["fixations"])
    print_table(
        ("Videos", *COLUMNS), [(name, *(each[key] for key in COLUMNS)) for name, each in tallies.items()]
    )


if __name__ == "__main__":
    main()
