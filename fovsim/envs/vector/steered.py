"""Find-v0 and Track-v0, many at once."""

from collections.abc import Mapping
from typing import Any
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fovsim.envs.spots import spot_tables
from fovsim.envs.tasks.finding import LEAST_TRACKED, hanging, sources_of
from fovsim.envs.track import PAUSE
from fovsim.envs.vector.base import FIND, FIXATION, HeadVectorEnv, Observations
from fovsim.gaze.codes import TRACK_REACH, RecognitionField
from fovsim.inputs.images import as_rgb
from fovsim.sim.batch.rooms import Room
from fovsim.sim.batch.workers import Part
from fovsim.sim.scenario.schema import Scenario


class _SteeredVectorEnv(HeadVectorEnv):
    examiner = "glance"
    observable = (*HeadVectorEnv.observable, "target", "spots")

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._usual_scenarios, self._target_size = self._scenarios, self._single.size_of("target")
        self._pictures: WeakKeyDictionary[Room, list[tuple[np.ndarray, tuple[float, ...]]]] = (
            WeakKeyDictionary()
        )
        self._targets = np.zeros((self.num_envs, *self._target_size[::-1], 3), np.uint8)
        self._colours = np.zeros((self.num_envs, 3))

    def _take_options(self, options: Mapping[str, Any]) -> None:
        target = options.get("target", self._options.get("target"))
        self._scenarios = tuple(hanging(target, each, "target" in options) for each in self._usual_scenarios)
        self._given = None if target is None else self._shrunk(next(iter(sources_of(target).values()))[0])

    def _redraws_target(self, scenario: Scenario) -> bool:
        return bool(scenario.signage and scenario.signage.number is None and scenario.signage.image is None)

    def _begin(self, envs: np.ndarray, seeded: bool = False) -> None:
        super()._begin(envs, seeded)
        if not len(envs):
            return
        self.heads.move_to(envs, np.zeros((len(envs), 3)))
        for env, sign in zip(envs.tolist(), self.simulation.targets[envs].argmax(1).tolist(), strict=True):
            self._targets[env], self._colours[env] = self._given or self._sample_in(
                self.simulation.room_of(env), sign
            )

    def _sample_in(self, room: Room, sign: int) -> tuple[np.ndarray, tuple[float, ...]]:
        if room not in self._pictures:
            signs = [item.model.parts[0].texture.image() for item in room.items]
            own = signs if room.scenario.signage else [next(iter(room.scenario.samples.values()))[0]]
            self._pictures[room] = [self._shrunk(each) for each in own]
        return self._pictures[room][sign if room.scenario.signage else 0]

    def _shrunk(self, sample: Any) -> tuple[np.ndarray, tuple[float, ...]]:
        """With its mean colour."""
        picture = cv2.resize(as_rgb(sample), self._target_size, interpolation=cv2.INTER_AREA)
        return picture, cv2.mean(picture)[:3]

    def _expose(self, envs: np.ndarray) -> Mapping[str, np.ndarray]:
        looked = envs[self._recognition[envs, RecognitionField.EXAMINED] > 0]
        if self._spaces.keys() & {"left", "spots"}:
            self.simulation.expose(self._lacking_a_wide_frame(envs), "left")
        if "right" in self._spaces:
            self.simulation.expose(envs, "right")
        return {"left": envs, "right": envs, "tele": looked}

    def _lacking_a_wide_frame(self, envs: np.ndarray) -> np.ndarray:
        return envs

    def _draw(self, envs: np.ndarray, shown: Mapping[str, np.ndarray], pictures: Observations) -> None:
        if "spots" in pictures and "left" not in pictures:
            pictures = {
                **pictures,
                "left": np.empty((self.num_envs, *self._single.size_of("left")[::-1], 3), np.uint8),
            }
        super()._draw(envs, shown, pictures)
        if "spots" in pictures:
            tilts = self.heads.poses(self._all)[:, 1]

            def find(part: Part) -> None:
                own = self._rows(envs, part.of(len(envs)))
                pictures["spots"][own] = spot_tables(
                    pictures["left"][own], self._colours[own], self.rig, tilts[own]
                )

            self.simulation.workers.share(find, len(envs))

    def _read(self, envs: np.ndarray, observed: Observations) -> None:
        super()._read(envs, observed)
        if "target" in observed:
            rows = self._rows(envs, slice(None))
            observed["target"][rows] = self._targets[rows]

    def _rows(self, envs: np.ndarray, share: slice) -> slice | np.ndarray:
        """That share of `envs`. If they are all, it stays a slice, which copies no pictures."""
        return share if len(envs) == self.num_envs else envs[share]


class FindVectorEnv(_SteeredVectorEnv):
    env_id = "fovsim/Find-v0"

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        assert self._single.grid
        self._points = self._cell_points(self._single.grid)

    def _act(self, envs: np.ndarray, actions: np.ndarray) -> np.ndarray:
        modes, cells = np.divmod(actions, len(self._points))
        moving = envs[modes < 2]
        self.heads.move_to(
            moving, self.heads.aims(self.heads.poses(moving), self._points[cells[modes < 2]], may_turn=True)
        )
        self._recognition[moving] = 0
        self._fixate(envs[modes == 0])
        return (modes == 2) | (self._reports[envs] > 0) | (self._tally[envs, FIXATION] >= self.settings.looks)

    def _share_left(self, envs: np.ndarray) -> np.ndarray:
        return 1 - self._tally[envs, FIXATION] / self.settings.looks


class TrackVectorEnv(_SteeredVectorEnv):
    env_id = "fovsim/Track-v0"

    def _act(self, envs: np.ndarray, actions: np.ndarray) -> np.ndarray:
        goals = self.heads.poses(envs)
        goals[:, :2] += actions * TRACK_REACH * self.rig.camera("tele").fov[0]
        self.heads.move_to(envs, goals, wait=False)
        self.heads.times[envs] += PAUSE
        self.simulation.expose(envs, "left")
        self._fixate(envs, reports_again=True)
        return np.zeros(len(envs), bool)

    def _lacking_a_wide_frame(self, envs: np.ndarray) -> np.ndarray:
        return envs[self._steps[envs] == 0]

    def _share_left(self, envs: np.ndarray) -> float:
        return 1 - 1 / len(self._plan)

    def _is_success(self, targets: np.ndarray) -> np.ndarray:
        return self._tally[:, FIND] >= LEAST_TRACKED * self.settings.max_steps
