"""Resamples a stereo pair so that a point lies on the same row in both images."""

import math
from dataclasses import replace
from functools import lru_cache

import cv2
import numpy as np

from fovsim.head.camera import Camera, Pose, gaze_rotation, mounting_angles
from fovsim.head.distortion import FISHEYE, PLUMB_BOB

WIDEST_STEREO = math.radians(120)
"""The most of a rational or fisheye lens that is rectified: a flat picture grows without bound."""


class Rectifier:
    """`camera` is the rectified pair's left one; depth = `camera.fx` · `baseline` / disparity."""

    def __init__(self, left: Camera, right: Camera) -> None:
        leftwards = np.subtract(left.position, right.position)
        self.baseline = float(np.linalg.norm(leftwards))
        leftwards /= self.baseline
        forwards = gaze_rotation(*left.rotation)[:, 0]
        forwards = forwards - leftwards * (forwards @ leftwards)
        forwards /= np.linalg.norm(forwards)
        rotation = mounting_angles(np.column_stack([-leftwards, np.cross(leftwards, forwards), forwards]))

        # Wide enough to keep all of the left image, which barrel distortion has squeezed.
        extent = left.undistort(
            [[0, left.cy], [left.width - 1, left.cy], [left.cx, 0], [left.cx, left.height - 1]]
        )
        if left.model != PLUMB_BOB:
            extent = np.fmin(np.abs(extent), math.tan(WIDEST_STEREO / 2))
        width = 2 * round(np.abs(extent[:, 0]).max() * left.fx)
        height = 2 * round(np.abs(extent[:, 1]).max() * left.fx)
        lens = Camera(width, height, left.fx, left.fx, (width - 1) / 2, (height - 1) / 2)
        self.camera = replace(
            lens, position=left.position, rotation=rotation, pivot_height=left.pivot_height, fixed=left.fixed
        )
        self._maps = [self._map_from(camera) for camera in (left, right)]

    def _map_from(self, source: Camera) -> tuple[np.ndarray, np.ndarray]:
        turn = self.camera.placement(Pose())[0].T @ source.placement(Pose())[0]
        return (cv2.fisheye if source.model == FISHEYE else cv2).initUndistortRectifyMap(
            source.matrix,
            np.array(source.distortion),
            turn,
            self.camera.matrix,
            self.camera.size,
            cv2.CV_16SC2,
        )

    def rectify(self, left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        first, second = (
            cv2.remap(image, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
            for image, maps in zip((left, right), self._maps, strict=True)
        )
        return first, second


rectifier_for = lru_cache(maxsize=4)(Rectifier)
