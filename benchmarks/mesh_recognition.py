"""Trains on the YCB meshes alone (Calli et al. 2015), and names real photographs of them (Xiang et al. 2018).

Each test picture is the square of 1.15 times the box of an object that is not mostly hidden. `--strangers`
trains three more models, each without a third of the objects, which should then be unknown.
"""

import argparse
import csv
import time

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.measure import data_folder, print_table
from benchmarks.recognition import load
from fovsim.envs.training.examples import train_recognizer
from fovsim.experiments.image_folders import name_object
from fovsim.inputs.images import read_image
from fovsim.vision import Recognizer
from fovsim.vision.belief import UNKNOWN

MARGIN = 1.15
HALF = ("002", "004", "010", "019", "037")


def real_crops():
    folder, crops, labels = data_folder() / "ycb", [], []
    with (folder / "boxes.csv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file):
            if row["mostly_hidden"] != "1":
                box = np.array([[row["xmin"], row["ymin"]], [row["xmax"], row["ymax"]]], float)
                side = round(MARGIN * np.ptp(box, axis=0).max())
                photo = read_image((folder / "photos" / row["photo"]).with_suffix(".jpg"))
                crops.append(cv2.getRectSubPix(photo, (side, side), box.mean(axis=0).tolist()))
                labels.append(row["object"])
    return crops, np.array(labels)


def answers(recognizer, images):
    """From Python, and as `fovsim recognize` gives them."""
    result = recognizer.recognize(images)
    by_command = [name_object(recognizer.model_, image).label for image in images]
    return np.array([np.where(result.familiar, result.labels, UNKNOWN), by_command])


def row(name, given, truth):
    shares = [given == truth, (given != truth) & (given != UNKNOWN), given == UNKNOWN]
    return [name, len(truth), *(" / ".join(f"{each:.0%}" for each in share.mean(axis=1)) for share in shares)]


def rows(features, seed, strangers):
    meshes = {path.parent.name: [path] for path in sorted((data_folder() / "ycb/meshes").glob("*/*.obj"))}
    crops, labels = real_crops()

    def trained(names):
        chosen = {name: meshes[name] for name in names}
        return train_recognizer(chosen, Recognizer(features=features, random_state=seed))

    start = time.process_time()
    recognizer = trained(meshes)
    yield [f"Training took {time.process_time() - start:.0f} CPU-seconds", len(meshes), "", "", ""]
    given, in_half = answers(recognizer, crops), np.isin(labels.astype("U3"), HALF)
    yield row("All objects", given, labels)
    yield row("Objects " + ", ".join(HALF), given[:, in_half], labels[in_half])
    yield row("The others", given[:, ~in_half], labels[~in_half])
    others = [*load("objects")[0][::12], *load("objects_coil")[0][::6]]
    yield row("ETH-80 and COIL, never trained", answers(recognizer, others), np.full(len(others), ""))
    if strangers:
        for first in range(3):
            left_out = np.isin(labels, list(meshes)[first::3])
            recognizer = trained(set(meshes) - set(list(meshes)[first::3]))
            given[:, left_out] = answers(recognizer, [crops[index] for index in np.flatnonzero(left_out)])
        yield row("Each left out of training", given, labels)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--features", default="hmax")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--strangers", action="store_true")
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        header = ["Python / command", "Pictures", "Named rightly", "Named wrongly", "Unknown"]
        print_table(header, rows(**vars(parser.parse_args())))
