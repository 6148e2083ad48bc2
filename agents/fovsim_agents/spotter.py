"""The scripted agent for Find-v0."""

import math
from typing import Any

import cv2
import numpy as np

from fovsim.gaze.codes import FIND_GRID, OpticsField, ProgressField, RecognitionField, SpotColumn

LEAST_SCORE = 0.55
_SAME_PLACE = math.radians(1.6)
_SAME_LANDMARK = math.radians(32)
_SYMBOL = np.s_[7:27, 4:24]  # of a sign at 64 × 48
_SAME_SYMBOL = 0.55


class Spotter:
    """Sweeps to the left, and looks once at each spot of the target's colour.

    It knows no landmark. But signs of a kind hang together, so it reads the symbol of each sign that it sees.
    It then goes first to the neighbours of one with the target's symbol, and passes over those of any other.
    """

    env_id = "fovsim/Find-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"observations": ("tele", "target", "spots", "recognition", "pose", "progress", "optics")}

    def reset(self, seed: int) -> None:
        self._looks: list[tuple[np.ndarray, bool | None]] = []

    def act(self, observation: dict[str, np.ndarray]) -> int:
        (pan, tilt, yaw), (columns, rows) = observation["pose"] * math.pi, FIND_GRID
        gaze, spots = np.array([pan + yaw, tilt]), observation["spots"]
        if observation["recognition"][RecognitionField.EXAMINED]:
            self._looks.append((gaze, _has_symbol(observation["tele"], observation["target"])))
        is_late = observation["progress"][ProgressField.STEPS_LEFT] < 0.4
        worths = [self._worth(spot, gaze, is_late) for spot in spots]
        if max(worths) > 0:
            across, down = spots[np.argmax(worths), [SpotColumn.ACROSS, SpotColumn.DOWN]]
            return int((down + 1) / 2 * rows) * columns + int((across + 1) / 2 * columns)
        half_height = observation["optics"][OpticsField.WIDE_HEIGHT] * math.pi / 2
        horizon = np.clip((1 + math.tan(tilt) / math.tan(half_height)) / 2 * rows, 0, rows - 1)
        return (rows + int(horizon)) * columns

    def _worth(self, spot: np.ndarray, gaze: np.ndarray, is_late: bool) -> float:
        if spot[SpotColumn.SCORE] < LEAST_SCORE:
            return 0.0
        worth, place = float(spot[SpotColumn.SCORE]), gaze + spot[[SpotColumn.PAN, SpotColumn.TILT]] * math.pi
        for looked, has_symbol in self._looks:
            across, up = abs(math.remainder(place[0] - looked[0], math.tau)), place[1] - looked[1]
            if math.hypot(across, up) < _SAME_PLACE:
                return 0.0
            if has_symbol and across < _SAME_LANDMARK:
                worth += 2 - across / _SAME_LANDMARK
            elif has_symbol is False and across < _SAME_LANDMARK and not is_late:
                worth -= 1
        return worth


def _has_symbol(tele: np.ndarray, target: np.ndarray) -> bool | None:
    """Whether the sign in the telephoto has the target's symbol; None if it shows no sign."""
    plate, pixels = np.median(target, (0, 1)), tele.astype(np.float32)
    alike = pixels @ plate > 0.985 * np.linalg.norm(pixels, axis=2) * np.linalg.norm(plate)
    _, _, width, height = cv2.boundingRect(alike.astype(np.uint8))
    if alike.mean() < 0.05:
        return None
    channel, best = plate.argmin(), 0.0
    for scale in (1.0, 1.15):  # the frame may cut the sign
        for size in {(width, height), (round(scale * width), height), (width, round(scale * height))}:
            shown = cv2.resize(
                pixels[..., channel], None, fx=64 / size[0], fy=48 / size[1], interpolation=cv2.INTER_AREA
            )
            symbol = cv2.resize(target[..., channel], (64, 48))[_SYMBOL].astype(np.float32)
            best = max(best, cv2.matchTemplate(shown, symbol, cv2.TM_CCOEFF_NORMED).max())
    return bool(best > _SAME_SYMBOL)
