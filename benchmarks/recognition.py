"""Recognition on ETH-80 (Leibe & Schiele 2003) and COIL-100 (Nene, Nayar & Murase 1996), and its speed.

Name the parts to run, from: speed, views, novelty, categories. `categories` takes the longest.
"""

import sys
import time
from functools import partial

import cv2
import numpy as np
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from threadpoolctl import threadpool_limits

from benchmarks.measure import data_folder, print_table, side_by_side
from fovsim.inputs.images import read_image
from fovsim.vision import Recognizer, segment
from fovsim.vision.belief import Belief

MODELS = {
    "robust": Recognizer,
    "paper": partial(Recognizer, "paper"),
    "paper, entropy rejection": partial(Recognizer, "paper", rejection="entropy"),
    "classic": partial(Recognizer, "paper", hmax="classic"),
}
PROFILES = ("robust", "paper")


def load(name):
    """Images, the name of each one's object, and its azimuth in degrees."""
    paths = sorted((data_folder() / name).glob("*/*.png"))
    images = np.array([read_image(path) for path in paths])
    return images, np.array([path.parent.name for path in paths]), np.array([int(p.stem[-3:]) for p in paths])


def accuracy_and_calibration(probabilities, labels):
    """Accuracy, mean top probability, and expected calibration error over ten bins of top probability."""
    right, confidence = np.unique(labels)[probabilities.argmax(axis=1)] == labels, probabilities.max(axis=1)
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), right - confidence)
    return right.mean(), confidence.mean(), np.abs(gaps).sum() / len(labels)


def categories():
    images, objects, _ = load("objects")
    labels = np.char.rstrip(objects, "0123456789")
    predict = partial(cross_val_predict, groups=objects, cv=LeaveOneGroupOut(), method="predict_proba")
    print_table(
        ["ETH-80, one object left out", "Accuracy", "Mean probability", "Calibration error"],
        (
            [name, *accuracy_and_calibration(predict(MODELS[name](), images, labels), labels)]
            for name in PROFILES
        ),
    )


def views():
    images, labels, azimuths = load("objects_coil")
    train = azimuths % 90 == 0
    rows = []
    for name, model in MODELS.items():
        probabilities = model().fit(images[train], labels[train]).predict_proba(images[~train])
        rows.append([name, *accuracy_and_calibration(probabilities, labels[~train])])
    print_table(["COIL, trained on four views", "Accuracy", "Mean probability", "Calibration error"], rows)


def novelty():
    """Each third of the COIL objects is held out in turn."""
    images, labels, azimuths = load("objects_coil")
    rows = []
    for name in PROFILES:
        for step in (90, 30):
            named, refused = [], []
            for held_out in np.array_split(np.unique(labels), 3):
                known = ~np.isin(labels, held_out)
                train = known & (azimuths % step == 0)
                result = MODELS[name]().fit(images[train], labels[train]).recognize(images)
                named += list((result.familiar & (result.labels == labels))[known & ~train])
                refused += list(~result.familiar[~known])
            rows.append([name, 360 // step, np.mean(named), np.mean(refused)])
    print_table(["COIL", "Training views", "Known: familiar and right", "Untrained: unknown"], rows)


def speed():
    images, labels, azimuths = load("objects_coil")
    frames = [
        cv2.copyMakeBorder(cv2.resize(x, (360, 360)), 60, 60, 140, 140, cv2.BORDER_REPLICATE) for x in images
    ]
    masks = [segment(frame, (320, 240)) for frame in frames]

    def fitted(name, chosen):
        return MODELS[name]().fit([frames[i] for i in chosen], labels[chosen], [masks[i] for i in chosen])

    def chain(recognizer):
        mask = segment(frames[1], (320, 240), recognizer.profile)
        result = recognizer.recognize([frames[1]], [mask])
        Belief(recognizer.classes_, recognizer.profile).update(result.probabilities[0], result.familiar[0])

    models = {name: fitted(name, np.flatnonzero(azimuths % 90 == 0)) for name in MODELS}
    start = time.perf_counter()
    models["robust, 3,000 training frames"] = fitted("robust", np.arange(3000) % len(frames))
    print(f"Fitting robust to 3,000 masked frames (216, repeated): {time.perf_counter() - start:.1f} s\n")
    alone = side_by_side({name: partial(m.recognize, frames[1:2], masks[1:2]) for name, m in models.items()})
    whole = side_by_side({name: partial(chain, model) for name, model in models.items()})
    print_table(
        ["640×480 frame", "Recogniser, ms", "Speed against our classic", "Mask, recogniser and belief, ms"],
        [[name, alone[name], alone["classic"] / alone[name], whole[name]] for name in models],
    )


if __name__ == "__main__":
    cv2.setNumThreads(1)
    parts = {part.__name__: part for part in (speed, views, novelty, categories)}
    with threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name]()
