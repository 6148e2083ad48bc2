"""Xu et al.'s strategy (a): no attention at all."""

import math
from typing import Any

import numpy as np

from fovsim.gaze.codes import Mode, OpticsField, ProgressField, RecognitionField

BAND = math.radians(26)


class Exhaustive:
    """Tiles a 26° band round the horizon with telephoto frames: 504 of them on the paper's rig."""

    env_id = "fovsim/Gaze-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"observations": ("recognition", "pose", "progress", "optics"), "max_steps": 100_000}

    def reset(self, seed: int) -> None:
        self._tiles: list[np.ndarray] | None = None

    def act(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        gaze, optics = observation["pose"][:2] * math.pi, observation["optics"] * math.pi
        recognition = observation["recognition"]
        if self._tiles is None:
            self._tiles = list(_tiles(optics) + np.array([gaze[0], 0]))
        if recognition[RecognitionField.REAIM]:
            saccade = recognition[[RecognitionField.REAIM_PAN, RecognitionField.REAIM_TILT]] * math.pi
        elif self._tiles:
            saccade = self._tiles[0] - gaze
        else:
            self._tiles = None
            mode = Mode.TURN if observation["progress"][ProgressField.VIEWS_LEFT] else Mode.STOP
            return np.array([0, 0, mode.code], np.float32)
        shares = saccade / (optics[[OpticsField.WIDE_WIDTH, OpticsField.WIDE_HEIGHT]] / 2)
        if np.abs(shares).max() > 1:  # too far for one saccade
            return np.array([*shares.clip(-1, 1), Mode.SACCADE.code], np.float32)
        if not recognition[RecognitionField.REAIM]:
            self._tiles.pop(0)
        return np.array([*shares, Mode.FIXATE.code], np.float32)


def _tiles(optics: np.ndarray) -> np.ndarray:
    """(pan, tilt) of one view's tiles, down one column and up the next."""
    width, height = optics[OpticsField.TELE_WIDTH], optics[OpticsField.TELE_HEIGHT]
    columns = math.ceil(optics[OpticsField.VIEW_WIDTH] / width - 1e-3)
    rows = math.ceil(BAND / height)
    pans = (np.arange(columns) - (columns - 1) / 2) * optics[OpticsField.VIEW_WIDTH] / columns
    tilts = (np.arange(rows) - (rows - 1) / 2) * height
    return np.array([(pan, tilt) for column, pan in enumerate(pans) for tilt in tilts[:: (-1) ** column]])
