"""The scripted agent for Track-v0."""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from fovsim.gaze.codes import TRACK_REACH, OpticsField, RecognitionField, SpotColumn

LEAST_SCORE = 0.5
_GATE, _SAME_HEIGHT, _IN_VIEW = math.radians(4.5), math.radians(1.5), math.radians(1.2)
_LEAD = 0.6  # steps; a whole one would overshoot, as the speeds are noisy and the signs turn back


@dataclass
class _Track:
    """Angles in radians, and speeds for each step."""

    place: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.zeros(2))
    odds: float = 0.0
    """The log odds that it is the target."""
    sightings: int = 1
    unseen: int = 0

    def see(self, place: np.ndarray, gain: float) -> None:
        error = place - self.place
        self.sightings += 1
        self.velocity = self.velocity + error * (1, 0.3) * max(gain, 1 / self.sightings) / (1 + self.unseen)
        self.place, self.unseen = place, 0


class Follower:
    """Follows every spot of the target's colour at a steady speed, and aims ahead of the likeliest.

    A spot gains when the verifier confirms it, and loses when the telephoto shows it to no effect. One that
    is hidden goes on at its last speed, and is taken up again by a new spot at its height.
    """

    env_id = "fovsim/Track-v0"

    @property
    def env_kwargs(self) -> dict[str, Any]:
        return {"observations": ("spots", "recognition", "pose", "optics")}

    def reset(self, seed: int) -> None:
        self._tracks: list[_Track] = []

    def act(self, observation: dict[str, np.ndarray]) -> np.ndarray:
        gaze, spots = observation["pose"][:2] * math.pi, observation["spots"]
        for track in self._tracks:
            track.place, track.unseen = track.place + track.velocity, track.unseen + 1
        places = gaze + spots[spots[:, SpotColumn.SCORE] > LEAST_SCORE, SpotColumn.PAN :] * math.pi
        recognition = observation["recognition"]
        is_confirmed = recognition[RecognitionField.REPORTED] > 0
        if recognition[RecognitionField.REAIM]:  # the telephoto's place is the finer one
            fine = gaze + recognition[RecognitionField.REAIM_PAN :] * math.pi
            places = np.array([fine, *places[np.linalg.norm(places - fine, axis=1) > _IN_VIEW]])
        seen = [self._take(place) for place in places]
        if is_confirmed:
            for track in self._tracks:
                track.odds = 4.0 if track is seen[0] else min(track.odds, -1.0)
        elif not recognition[RecognitionField.REAIM]:
            for track in seen:
                track.odds -= 1.0 * (np.linalg.norm(track.place - gaze) < _IN_VIEW)
        reach = TRACK_REACH * observation["optics"][OpticsField.TELE_WIDTH] * math.pi
        best = max(self._tracks, key=lambda each: self._worth(each, gaze), default=None)
        goal = np.zeros(2) if best is None else best.place + _LEAD * best.velocity
        return np.clip((goal - gaze) / reach, -1, 1).astype(np.float32)

    def _take(self, place: np.ndarray) -> _Track:
        def distance(track: _Track) -> float:
            across, up = np.abs(place - track.place)
            return max(across / _GATE / track.unseen, up / _SAME_HEIGHT / (1 + track.unseen / 20))

        track = min((each for each in self._tracks if each.unseen), key=distance, default=None)
        if track is None or distance(track) > 1:
            self._tracks.append(track := _Track(place))
        else:
            track.unseen -= 1
            track.see(place, gain=0.4)
        return track

    @staticmethod
    def _worth(track: _Track, gaze: np.ndarray) -> float:
        return track.odds - 0.12 * track.unseen - float(np.linalg.norm(track.place - gaze))
