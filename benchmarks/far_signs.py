"""How each attention ranks the real, small exit sign in video frames of corridors.

An attention that learns is shown the sign in one frame, and ranks it in each of the others.
"""

import csv
import math

import numpy as np

from benchmarks.measure import data_folder, print_table
from fovsim.gaze.attention.choice import make_attention
from fovsim.gaze.events import Candidate, Detection, Fixation, Proposal
from fovsim.gaze.view import View
from fovsim.head import Frame, Rig
from fovsim.inputs.images import read_image
from fovsim.vision import IttiKoch
from fovsim.vision.match import Match


def as_view(image: np.ndarray) -> View:
    """There is no second camera, so stereo falls back to its assumed range."""
    rig = Rig.model_validate(
        {name: {"resolution": image.shape[1::-1], "fov_deg": 40} for name in ("left", "right")}
    )
    return View(*(Frame(image, 0, 0, 0, 0, rig.camera(name)) for name in ("left", "right")), index=0)


def rank(pixels: list, box: np.ndarray) -> float:
    distinct = [p for i, p in enumerate(pixels) if all(math.dist(p, earlier) > 12 for earlier in pixels[:i])]
    return next(
        (n for n, p in enumerate(distinct, 1) if (box[:2] <= p).all() and (p <= box[2:]).all()), math.inf
    )


def taught(name: str, view: View, box: np.ndarray):
    attention = make_attention(name, "robust", "cpu", 0)
    left, top, right, bottom = box.astype(int)
    if name == "predictive":
        attention.prime(view.image[top:bottom, left:right])
    elif name == "kalman":
        attention.propose(view)
        region = np.zeros(IttiKoch().features(view.image).shape, bool)
        cell = view.image.shape[1] / region.shape[1]
        region[int(top / cell) : int(bottom / cell) + 1, int(left / cell) : int(right / cell) + 1] = True
        pixel = (left + right) / 2, (top + bottom) / 2
        point = view.point_at(pixel)
        candidate = Candidate(Proposal(pixel, 1, region), point, view)
        attention.learn(Fixation(view.left, point, Match(), 1, candidate, Detection(0, point, 1, view.left)))
    return attention


def main() -> None:
    folder = data_folder() / "signs_far"
    with (folder / "boxes.csv").open() as file:
        lines = list(csv.reader(file))[1:]
    frames = [(as_view(read_image(folder / "images" / name)), np.array(box, float)) for name, *box in lines]
    rows = []
    for name in ("bottom-up", "stc", "kalman", "predictive"):
        ranks = []
        for teacher in frames if name in ("kalman", "predictive") else [(None, None)]:
            for view, box in frames:
                if view is not teacher[0]:
                    attention = taught(name, *(teacher if teacher[0] else (view, box)))
                    ranks.append(rank([proposal.pixel for proposal in attention.propose(view)], box))
        rows.append((name, len(ranks), *(f"{np.mean(np.array(ranks) <= top):.0%}" for top in (1, 3, 10))))
    print_table(("Attention", "Trials", "First", "In the first 3", "In the first 10"), rows)


if __name__ == "__main__":
    main()
