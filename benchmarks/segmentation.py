"""Object masks on ECSSD (Shi et al. 2016), from each object's deepest point, beside OpenCV's GrabCut.

The weights of `robust` were tuned on the even-numbered photographs, so the odd ones are also shown alone.
"""

from functools import partial

import cv2
import numpy as np

from benchmarks.measure import data_folder, print_table, side_by_side
from fovsim.inputs.images import list_images, read_image
from fovsim.vision import segment


def deepest_point(mask):
    depth = cv2.distanceTransform(np.pad(mask, 1).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
    y, x = np.unravel_index(depth[1:-1, 1:-1].argmax(), mask.shape)
    return int(x), int(y)


def grab_cut(image, point):
    """Three rounds at 160×120, with the border as background and a disc at the point as object."""
    height, width = image.shape[:2]
    labels = np.full((120, 160), cv2.GC_BGD, np.uint8)
    labels[2:-2, 2:-2] = cv2.GC_PR_FGD
    cv2.circle(labels, (point[0] * 160 // width, point[1] * 120 // height), 3, cv2.GC_FGD, cv2.FILLED)
    small = cv2.resize(image, (160, 120), interpolation=cv2.INTER_AREA)
    cv2.setRNGSeed(0)
    cv2.grabCut(small, labels, None, np.zeros((1, 65)), np.zeros((1, 65)), 3, cv2.GC_INIT_WITH_MASK)
    return cv2.resize(255 * (labels & 1), (width, height)) > 127


METHODS = {"robust": segment, "paper": partial(segment, profile="paper"), "GrabCut": grab_cut}


def main():
    cv2.setNumThreads(1)
    folder = data_folder() / "masks"
    overlaps, times = ({name: [] for name in METHODS} for _ in range(2))
    for path in list_images(folder / "images")[0]:
        image, truth = read_image(path), read_image(folder / "truth" / f"{path.stem}.png")[..., 0] > 127
        calls = {name: partial(method, image, deepest_point(truth)) for name, method in METHODS.items()}
        for name, milliseconds in side_by_side(calls, rounds=1).items():
            mask = calls[name]()
            overlaps[name].append((mask & truth).sum() / (mask | truth).sum())
            times[name].append(milliseconds)
    median = {name: np.median(times[name]) for name in METHODS}
    print_table(
        ["Method", "Mean IoU", "Untuned half", "Median ms", "Speed against GrabCut"],
        [
            [name, np.mean(iou), np.mean(iou[1::2]), median[name], median["GrabCut"] / median[name]]
            for name, iou in overlaps.items()
        ],
    )
    rows = []
    for width, height in ((160, 120), (640, 480), (4000, 3000)):
        frame, centre = cv2.resize(image, (width, height)), (width // 2, height // 2)
        calls = {name: partial(method, frame, centre) for name, method in METHODS.items()}
        rows.append([f"{width}×{height}", *side_by_side(calls, rounds=7).values()])
    print_table(["Image", *(f"{name}, ms" for name in METHODS)], rows)


if __name__ == "__main__":
    main()
