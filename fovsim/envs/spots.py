"""The observation "spots", for one head or for many."""

import math

import numpy as np

from fovsim.gaze.codes import SPOTS, SpotColumn
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.head import Pose, Rig
from fovsim.vision.proposals.spots import find_spots


def spot_tables(pictures: np.ndarray, colours: np.ndarray, rig: Rig, tilts: np.ndarray) -> np.ndarray:
    """(n, SPOTS, columns), from n left pictures, the RGB colour sought in each, and each head's tilt."""
    spots, size = find_spots(pictures, colours, SPOTS), pictures.shape[2:0:-1]
    present = spots[..., 0] > 0
    scores, pixels = spots[present, 0], spots[present, 1:]
    tele_origin = rig.camera("tele").placement(Pose())[1]
    forward, left, up = (
        rig.camera("left").resized(*size).back_project(pixels, ASSUMED_RANGE, Pose()) - tele_origin
    ).T
    tilt = tilts[present.nonzero()[0]]
    level, height = forward * np.cos(tilt) - up * np.sin(tilt), forward * np.sin(tilt) + up * np.cos(tilt)
    angles = np.arctan2(left, level) / math.pi, (np.arctan2(height, np.hypot(level, left)) - tilt) / math.pi
    tables = np.zeros((len(pictures), SPOTS, len(SpotColumn)), np.float32)
    tables[present] = np.column_stack([scores, 2 * (pixels + 0.5) / size - 1, *angles])
    return tables
