"""Chessboard calibration on real Bumblebee2 pairs, and the search's stereo range on Middlebury pairs.

FOVSIM_DATA=... python -m benchmarks.hardware_stereo

The chessboard pairs are MRPT's (Blanco-Claraco et al.).
The Middlebury pairs are by Scharstein, Szeliski and Pal.
"""

from itertools import combinations
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import data_folder, print_table
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Camera, Frame
from fovsim.inputs.images import read_image
from hw_bridge.calibration.chessboard import calibrate_stereo
from hw_bridge.calibration.pairs import find_pairs

_FOCAL, _BASELINE = 500.0, 0.12  # the data states neither; relative range errors do not depend on them


def range_errors(folder: Path, points: int = 2000) -> dict[str, np.ndarray]:
    """Relative depth errors at random pixels with known disparity, occluded ones too. NaN: no answer."""
    left, right = (read_image(folder / f"{eye}.png") for eye in ("left", "right"))
    truth = read_image(folder / "disp.png")[..., 0] / float((folder / "scale.txt").read_text())
    height, width = truth.shape
    lens = width, height, _FOCAL, _FOCAL, (width - 1) / 2, (height - 1) / 2
    cameras = Camera(*lens), Camera(*lens, position=(0, -_BASELINE, 0))
    view = View(
        *(Frame(image, 0, 0, 0, 0, c) for image, c in zip((left, right), cameras, strict=True)), index=0
    )
    ys, xs = np.random.default_rng(0).choice(np.argwhere(truth > 0), points, replace=False).T
    found = np.array([view.point_at((float(x), float(y))) for x, y in zip(xs, ys, strict=True)])
    depths = np.where(np.abs(np.linalg.norm(found, axis=1) - ASSUMED_RANGE) < 1e-9, np.nan, found[:, 0])
    matcher = cv2.StereoSGBM_create(0, 128, 5, 600, 2400, uniquenessRatio=10)
    padded = (cv2.copyMakeBorder(image, 0, 0, 128, 0, cv2.BORDER_CONSTANT) for image in (left, right))
    dense = matcher.compute(*padded)[ys, xs + 128] / 16
    return {
        "fovsim": np.abs(depths * truth[ys, xs] / (_FOCAL * _BASELINE) - 1),
        "OpenCV SGBM, dense": np.abs(truth[ys, xs] / np.where(dense > 0, dense, np.nan) - 1),
    }


def main() -> None:
    data = data_folder()
    pairs, _ = find_pairs(data / "bumblebee2")
    whole = calibrate_stereo(pairs, (9, 6), 0.034)
    fewer = [calibrate_stereo(some, (9, 6), 0.034).baseline for some in combinations(pairs, len(pairs) - 1)]
    row = len(whole.used), f"{whole.baseline:.4f}", whole.error, f"{min(fewer):.4f} to {max(fewer):.4f}"
    print_table(
        ("Bumblebee2 pairs", "Baseline, m", "Reprojection error, px", "Leaving one pair out, m"), [row]
    )
    rows = []
    for folder in sorted(path for path in (data / "stereo").iterdir() if path.is_dir()):
        for method, errors in range_errors(folder).items():
            answered = errors[np.isfinite(errors)]
            shares = (
                len(answered) / len(errors),
                np.median(answered),
                np.mean(answered < 0.05),
                np.mean(errors < 0.05),
            )
            rows.append((folder.name, method, *(f"{100 * share:.1f}%" for share in shares)))
    print_table(
        ("Scene", "Method", "Answered", "Median range error", "Answers within 5%", "All within 5%"), rows
    )


if __name__ == "__main__":
    main()
