"""Eye order, Bayer tiles and frame rates."""

from itertools import islice

import cv2
import numpy as np

from hw_bridge.calibration.matching import middle_of
from hw_bridge.cameras.bayer import MONO, SITES, TILES
from hw_bridge.cameras.dc1394.settings import possible_rate
from hw_bridge.cameras.device import CameraDevice
from hw_bridge.check.finding import Finding, change
from hw_bridge.eye_order import eye_order
from hw_bridge.head import HardwareHead

_TIMED_FRAMES = 12
_CLEAR_RATIO = 1.5


def check_eye_order(head: HardwareHead) -> Finding:
    order = eye_order(*head.grab_stereo())
    if order is None:
        advice = "Face something with texture. `fovsim hw capture` shows whether cameras are mixed up"
        return Finding("eye order", "unknown", f"the eyes share too few features. {advice}")
    detail = f"the median disparity is {order.disparity:+.1f} px"
    if order.crossed is None:
        return Finding("eye order", "unknown", f"{detail}. Face something within 2 m")
    if not order.crossed:
        return Finding("eye order", "ok", detail)
    if "stereo" not in head.cameras:
        return Finding("eye order", "change", f"{detail}. Exchange hardware.left and hardware.right")
    return change(
        "eye order", detail, "hardware.stereo.swap_eyes", not head.cameras["stereo"].settings.swap_eyes
    )


def check_tile(camera: CameraDevice, facing_red: bool) -> Finding:
    name, shot = f"{camera.stream.name} Bayer tile", camera.grab()[0]
    if shot.tile is None:
        return Finding(name, "ok", "the camera delivers colour itself")
    tiles = possible_tiles(shot.eyes[0], facing_red)
    if tiles == [MONO]:
        if shot.tile == MONO:
            return Finding(name, "ok", "the picture is grey")
        return Finding(name, "unknown", "the picture has no colour. Hold something red before it, with --red")
    if len(tiles) == 1:
        if tiles[0] == shot.tile:
            return Finding(name, "ok", shot.tile)
        return change(
            name, f"it is {tiles[0]}, not {shot.tile}", f"hardware.{camera.stream.name}.bayer", tiles[0]
        )
    advice = "To tell red from blue, hold something red in the middle of the picture, and use --red"
    if shot.tile in tiles:
        return Finding(name, "unknown", f"nothing contradicts {shot.tile}. {advice}")
    return Finding(name, "change", f"it is {' or '.join(tiles)}, not {shot.tile}. {advice}")


def possible_tiles(raw: np.ndarray, facing_red: bool) -> list[str]:
    """The two green sites agree better than red and blue do. Only a known colour tells those two apart."""
    height, width = (side // 2 * 2 for side in raw.shape)
    sites = np.array(
        [cv2.blur(raw[row:height:2, column:width:2].astype(np.float32), (9, 9)) for row, column in SITES]
    )
    if facing_red:
        levels = [float(middle_of(site, 1 / 3).mean()) for site in sites]
        second, first = np.argsort(levels)[-2:]
        if levels[first] > 1.2 * levels[second] + 2:
            return [tile for tile in TILES if tile[first] == "R"]
    # The median, because at an edge the sites differ whatever their colour.
    falling, rising = (float(np.median(np.abs(sites[a] - sites[b]))) for a, b in ((0, 3), (1, 2)))
    if max(falling, rising, float(np.median(np.abs(sites[0] - sites[1])))) < 1:
        return [MONO]
    if max(falling, rising) < _CLEAR_RATIO * min(falling, rising) + 0.5:
        return list(TILES)
    return [tile for tile in TILES if (tile[0] == "G") == (falling < rising)]


def check_frame_rate(head: HardwareHead) -> Finding:
    rates = {}
    for name, camera in head.cameras.items():
        intervals = np.diff([shot.time for shot in islice(camera.shots(), _TIMED_FRAMES)])
        rates[name] = 1 / max(float(np.median(intervals)), 1e-3)
    detail = ", ".join(f"{name} {rate:.1f} Hz" for name, rate in rates.items())
    if (slowest := min(rates.values())) >= 0.95 * head.rig.frame_rate:
        return Finding("frame rate", "ok", detail)
    rate = possible_rate([camera.settings for camera in head.cameras.values()], slowest)
    return change("frame rate", f"{detail}. More light may raise it", "frame_rate", rate)
