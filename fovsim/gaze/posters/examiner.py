"""Decides whether the telephoto is on a target, over several frames and, if need be, several aims."""

import math
from dataclasses import dataclass, replace

import numpy as np

from fovsim.gaze.events import Detection, Fixation, NearMiss
from fovsim.gaze.memory import Places
from fovsim.gaze.posters.verifiers import Verifier
from fovsim.gaze.presets import Preset
from fovsim.gaze.search import taking
from fovsim.gaze.view import View
from fovsim.head import Frame, Head
from fovsim.vision.match import Match

_USABLE_FRAME = 0.8  # the share of the frame in which a window surely lies whole
_MAX_FRUITLESS_AIMS = 2


@dataclass
class _Sign:
    """What is known of one thing that resembles the sample."""

    agreed: np.ndarray
    best: tuple[Frame, Match] | None = None
    fruitless_aims: int = 0
    reported: bool = False


class SignExaminer:
    def __init__(self, head: Head, verify: Verifier, preset: Preset) -> None:
        self._head, self._verify, self._preset = head, verify, preset
        self._places = Places(head.rig.pivot)
        self._signs: list[_Sign] = []
        self.near_misses: list[NearMiss] = []

    def examine(self, distance: float) -> Fixation:
        """Looks along the telephoto's axis at something thought to be `distance` metres away."""
        frame, label, match, attempts = self._attempt()
        fixation = replace(self._decide(frame, match, attempts, distance), label=label)
        if fixation.detection:
            return replace(fixation, detection=replace(fixation.detection, label=label))
        if match.contradicted:
            self.near_misses.append(NearMiss(label, fixation.point, "a part differs from the sample"))
        return fixation

    def _decide(self, frame: Frame, match: Match, attempts: int, distance: float) -> Fixation:
        camera = frame.camera
        axis = camera.back_project((camera.cx, camera.cy), distance, frame.pose)
        outline = match.outline if self._preset.whole_sign else None
        if outline is None and not match.identical:
            return Fixation(frame, axis, match, attempts)

        if outline is None:  # the verifier does not say where
            centre, radius = axis, self._preset.inhibition * camera.fov[0]
        else:
            centre = camera.back_project(outline.mean(0), distance, frame.pose)
            radius = np.linalg.norm(outline - np.roll(outline, 1, 0), axis=1).min() / 2 / camera.fx
        sign = self._sign_at(centre, radius, match)
        if sign.reported or match.contradicted:
            return Fixation(frame, centre, match, attempts)

        known = sign.agreed.sum()
        if match.identical:
            sign.agreed |= match.agreed
            if sign.best is None or match.agreed.sum() > sign.best[1].agreed.sum():
                sign.best = frame, match
        if sign.best and (outline is None or sign.agreed.all()):
            sign.reported = True
            position = self._locate(centre, frame)
            detection = Detection(self._head.now(), position, sign.best[1].score, sign.best[0])
            return Fixation(frame, position, match, attempts, detection=detection)

        sign.fruitless_aims += int(sign.agreed.sum() == known)
        if outline is None or sign.fruitless_aims > _MAX_FRUITLESS_AIMS:
            return Fixation(frame, axis, match, attempts)
        pixel = _next_aim(outline, match.windows[~sign.agreed], np.array(camera.size))
        return Fixation(
            frame, axis, match, attempts, next_aim=camera.back_project(pixel, distance, frame.pose)
        )

    def _attempt(self) -> tuple[Frame, str | None, Match, int]:
        """Each attempt has fresh noise."""
        attempts = 0
        while True:
            attempts += 1
            frame = self._head.grab("tele")
            with taking(self._head, self._head.rig.compute_seconds.verification):
                label, match = self._verify(frame.image)
            is_clear = self._preset.retry_only_if_doubtful and not match.doubtful
            if match.identical or is_clear or attempts == self._preset.attempts:
                return frame, label, match, attempts

    def _sign_at(self, centre: np.ndarray, radius: float, match: Match) -> _Sign:
        index = self._places.index(centre)
        if index is None:
            self._places.add(centre, min(radius, math.pi / 4))
            self._signs.append(_Sign(np.zeros_like(match.agreed)))
        return self._signs[-1 if index is None else index]

    def _locate(self, guess: np.ndarray, frame: Frame) -> np.ndarray:
        """Keeps the telephoto's direction, and takes the range from a fresh stereo pair."""
        view = View(*self._head.grab_stereo(), index=-1)
        origin = frame.camera.placement(frame.pose)[1]
        with taking(self._head, self._head.rig.compute_seconds.stereo):
            for _ in range(2):  # the left camera's ray depends on the range, by parallax
                stretch = np.linalg.norm(view.measure(guess) - origin) / np.linalg.norm(guess - origin)
                guess = origin + (guess - origin) * stretch
        return guess


def _next_aim(outline: np.ndarray, unseen: np.ndarray, frame_size: np.ndarray) -> np.ndarray:
    """The pixel to centre on: the sign's middle if it fits, or else a frameful of its unseen windows."""
    low, high = outline.min(0), outline.max(0)
    slack = np.maximum(high - low - frame_size * _USABLE_FRAME, 0) / 2
    if not len(unseen) or (high - low < frame_size).all():
        return (low + high) / 2
    reach = frame_size * _USABLE_FRAME
    band = unseen[unseen[:, 1] <= unseen[:, 1].min() + reach[1]]
    group = band[band[:, 0] <= band[:, 0].min() + reach[0]]
    middle = (low + high) / 2
    return np.clip(group.min(0) + reach / 2, middle - slack, middle + slack)
