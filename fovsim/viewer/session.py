"""One episode, which an agent and a person take turns to drive."""

from typing import Any

import gymnasium
import numpy as np

from fovsim.envs.base import HeadEnv
from fovsim.envs.candidates import CandidateEnv
from fovsim.envs.marks import points_in_view
from fovsim.experiments.agents import Agent
from fovsim.gaze.events import Candidate, Fixation
from fovsim.gaze.naming_codes import NamingAction
from fovsim.gaze.objects.search import NamingSearch
from fovsim.gaze.posters.glance import GlanceExaminer
from fovsim.head.camera import bearing
from fovsim.inputs.errors import HeadError
from fovsim.report.log import EpisodeLog
from fovsim.viewer.cutaway import Cutaway

_MOST_FURTHER_LOOKS = 100  # a user's examiner might ask for ever


class Session:
    """Until someone points, it takes exactly the steps of `run_episode`."""

    def __init__(self, env: HeadEnv, agent: Agent, seed: int, has_room: bool = True) -> None:
        self.env, self.agent, self.samples = env, agent, env.task.samples
        self.log = EpisodeLog(self.samples)
        env.listeners.append(self.log)
        self._observation, info = env.reset(seed=seed)
        agent.reset(seed)
        self.search = env.search
        self.room = Cutaway.of(env.truth) if has_room and env.truth else None
        self.stopped = self.truncated = False
        self.fixation: Fixation | None = None
        """The latest, even if the head has turned away since."""
        self.is_naming = False
        """Whether an object that a person pointed at still waits for its answer."""
        self.seconds: float = info["task_seconds"]
        """On the head's clock, at the end of the latest action."""
        self._has_strayed = False

    @property
    def is_over(self) -> bool:
        return self.stopped or self.truncated

    @property
    def missed(self) -> list[tuple[str | None, np.ndarray]]:
        """Labels and centres. There are none until the agent has stopped, so as to give nothing away."""
        return self.env.referee.missed(self.env.truth) if self.is_over and self.env.referee else []

    def step(self) -> None:
        """The agent's next action. After a person's detour, the head first returns to the agent's view."""
        if self.is_naming:
            self._finish_looking()
        self.search.is_tentative = False
        if self._has_strayed:
            self.search.view_index -= 1
            self.search.turn()
            self._has_strayed = False
            self._note_detour(self.env.catch_up())
        else:
            action = self.agent.act(self._observation)
            self._observation, _, self.stopped, self.truncated, info = self.env.step(action)
            self._note(info)

    def visit(self, candidate: Candidate) -> None:
        self._finish_looking()
        if not isinstance(self.env.unwrapped, CandidateEnv) or candidate not in self.search.candidates:
            self.look_at(candidate.point)
            return
        self.search.is_tentative = False
        self._step(self.search.candidates.index(candidate))
        self.is_naming = isinstance(self.search, NamingSearch)
        if not self.is_naming:
            self._finish_looking()

    def look_at(self, point: np.ndarray) -> None:
        """Fixates a world point. If the wide view does not show it, takes a new one there."""
        search = self.search
        self._check_reach(point)
        self._finish_looking()
        search.is_tentative = True
        if isinstance(search, NamingSearch):
            self._start_naming(search, point)
        else:
            search.look_at(point)
            self._finish_looking()
            if search.view and not self._is_in_view(point):
                self._stray()
            self._note_detour(self.env.catch_up())

    def go_on_naming(self) -> None:
        """One more frame of the object that a person pointed at, or its answer."""
        assert isinstance(self.search, NamingSearch) and self.search.open
        naming, self.is_naming = self.search.open, False
        self._step(NamingAction.ANSWER if naming.is_final else NamingAction.KEEP_LOOKING)
        self.is_naming = self.search.open is not None

    def _finish_looking(self) -> None:
        """The agent never returns to a visited place, so a sign or an object left half seen would be lost."""
        search = self.search
        is_one_look = isinstance(search.examiner, GlanceExaminer)  # its next aim is only the sign's middle
        for _ in range(0 if is_one_look else _MOST_FURTHER_LOOKS):
            if isinstance(search, NamingSearch) and search.open:
                self.go_on_naming()
            elif search.fixation and search.fixation.next_aim is not None:
                search.look_again()
                self._note_detour(self.env.catch_up())
            else:
                return

    def _start_naming(self, search: NamingSearch, point: np.ndarray) -> None:
        if not self._is_in_view(point):
            rig, head = search.head.rig, search.head
            if rig.base:
                head.turn_to(bearing(point - rig.pivot)[0])
            head.move_to(*rig.aim(point, head.pose().yaw)[:2])
            self._stray()
        assert search.view
        x, y = search.view.left.camera.project(point, search.view.left.pose).tolist()
        outline = search.examiner.outline_at(search.view, (x, y))
        search.examiner.attend(outline)
        search.look_at(outline.centre)
        self.go_on_naming()

    def _check_reach(self, point: np.ndarray) -> None:
        rig = self.search.head.rig
        pan, tilt = bearing(point - rig.pivot)
        for name, axis, angle in (("pan", rig.pan, 0 if rig.base else pan), ("tilt", rig.tilt, tilt)):
            if not abs(axis.clamp(angle) - angle) < rig.camera("tele").fov[1] / 2:
                wanted, lowest, highest = np.degrees([angle, *axis.limits])
                raise HeadError(
                    f"That needs a {name} of {wanted:.0f}°. The head reaches {lowest:.0f}° to {highest:.0f}°."
                )

    def _is_in_view(self, point: np.ndarray) -> bool:
        view = self.search.view
        return bool(view and points_in_view([point], view.left.camera, view.left.pose))

    def _stray(self) -> None:
        self._has_strayed = True
        self.search.scan()

    def _step(self, action: Any) -> None:
        """A person's action, which the agent's wrappers do not see."""
        self._note_detour(self.env.unwrapped.step(action)[-1])

    def _note_detour(self, info: dict[str, Any]) -> None:
        self._note(info)
        observation = _as_wrapped(self.env)
        self._observation = self._observation if observation is None else observation

    def _note(self, info: dict[str, Any]) -> None:
        if referee := self.env.referee:
            self.log.take_rulings(referee.rulings)
        self.fixation, self.seconds = self.search.fixation or self.fixation, info["task_seconds"]


def _as_wrapped(env: Any) -> Any:
    """The present observation through the agent's wrappers; None if one changes it only as it steps."""
    if not isinstance(env, gymnasium.Wrapper):
        return env.observed
    inner = _as_wrapped(env.env)
    if inner is not None and isinstance(env, gymnasium.ObservationWrapper):
        return env.observation(inner)
    return inner if env.observation_space is env.env.observation_space else None
