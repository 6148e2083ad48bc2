"""Scan, saccade, fixate and turn, on any head."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from itertools import islice
from typing import Protocol, TypeVar

import numpy as np

from fovsim.gaze.attention.base import Attention
from fovsim.gaze.codes import SLOTS
from fovsim.gaze.coverage import plan_views
from fovsim.gaze.events import Candidate, Detection, Fixation, Listener, Proposal, Ranking
from fovsim.gaze.memory import Places
from fovsim.gaze.parallax import has_parallax, parallax
from fovsim.gaze.presets import Preset
from fovsim.gaze.view import ASSUMED_RANGE, View
from fovsim.head import Frame, Head, Pose
from fovsim.head.aiming import yaw_to_reach
from fovsim.head.camera import bearing, wrap_angle


@contextmanager
def taking(head: Head, seconds: float) -> Iterator[None]:
    """Makes the block last at least this long on the head's clock. A simulated one would stand still."""
    end = head.now() + seconds
    yield
    head.wait(max(end - head.now(), 0.0))


_OTHER_RANGES = (1.5, 12.0, 1.0)  # to try in turn, where parallax may have put a candidate out of the frame
_NEAR_ENOUGH = 0.1  # of the telephoto's field
FixationT = TypeVar("FixationT", bound=Fixation)


class Examiner(Protocol):
    def examine(self, distance: float) -> Fixation:
        """Makes up its mind about what lies along the gaze, about `distance` metres away."""


def axis_of(frame: Frame, distance: float) -> np.ndarray:
    return frame.camera.back_project((frame.camera.cx, frame.camera.cy), distance, frame.pose)


def move_head(head: Head, pose: Pose) -> None:
    """Moves the pan-tilt unit and the base at once, and returns when both have settled."""
    if head.rig.base and pose.yaw != head.pose().yaw:
        head.move_to(pose.pan, pose.tilt, wait=False)
        head.turn_to(pose.yaw)
    head.move_to(pose.pan, pose.tilt)


def view_along_gaze(head: Head, candidate: Candidate | None) -> View:
    """A fresh one. But a fixed camera may have been turned away since it showed the candidate."""
    if candidate and candidate.view.left.camera.fixed and candidate.view.left.yaw != head.pose().yaw:
        return candidate.view
    return View.take(head)


class Search:
    """Holds what one episode has seen. Which action comes next is the caller's choice."""

    view: View | None
    fixation: Fixation | None
    """The latest one since the head last left a view."""
    takes_answers = False
    """Whether a fixation lasts until the caller ends it."""
    is_tentative = False
    """For a person's rough aim: a look that reports nothing leaves its place open to be proposed again."""
    _most_proposals: int | None = None

    def __init__(
        self,
        head: Head,
        attention: Attention,
        examiner: Examiner,
        preset: Preset,
        listeners: Sequence[Listener] = (),
    ) -> None:
        self.head, self.attention, self.examiner, self.preset = head, attention, examiner, preset
        self._listeners = listeners
        self.plan = plan_views(head.rig, preset.view_overlap, attention.sweeps_by_pan)
        self.detections: list[Detection] = []
        self.out_of_reach: list[np.ndarray] = []
        """Likely targets that the head cannot aim at."""
        self.fixations = self.attempts = 0
        self._radius = preset.inhibition * head.rig.camera("tele").fov[0]
        self._visited = Places(head.rig.pivot)
        self._start = head.now()
        self.fixation = None
        self._enter_view(0)

    @property
    def seconds(self) -> float:
        return self.head.now() - self._start

    @property
    def views_left(self) -> int:
        return len(self.plan) - 1 - self.view_index

    def scan(self) -> None:
        """Takes a wide view where the head points now, and ranks its candidates."""
        self.view = self._take_view()
        self._rank(announce=True)

    def saccade(self, pan: float, tilt: float, wait: bool = True) -> None:
        """Moves as near to these angles as the limits allow, and leaves the last view behind."""
        rig = self.head.rig
        self.head.move_to(rig.pan.clamp(pan), rig.tilt.clamp(tilt), wait)
        self._forget_view()

    def face(self, point: np.ndarray) -> None:
        """A saccade to a world point, for which the base turns if it must."""
        self._move(self._pose_for(point))
        self._forget_view()

    def look_at(self, point: np.ndarray, candidate: Candidate | None = None) -> Fixation:
        """Saccades so that a world point lies on the telephoto's axis, and fixates it."""
        distance = self._aim_at(point)
        if not self.is_tentative:
            self._visited.add(point, self._radius_of(candidate))
        return self.fixate(distance, candidate)

    def visit(self, candidate: Candidate) -> Fixation:
        self._reserves_left -= candidate.proposal.reserve
        rig = self.head.rig
        if rig.right or not has_parallax(rig):
            return self.look_at(candidate.point, candidate)
        self._visited.add(candidate.point, self._radius_of(candidate))
        return self.look_at(self._close_in(candidate), candidate)

    def look_again(self) -> Fixation:
        """Fixates where the last fixation suggested, or else the same place."""
        assert self.fixation is not None
        last = self.fixation
        return self.look_at(last.point if last.next_aim is None else last.next_aim, last.candidate)

    def fixate(self, distance: float = ASSUMED_RANGE, candidate: Candidate | None = None) -> Fixation:
        fixation = replace(self.examiner.examine(distance), candidate=candidate)
        self.fixation = fixation = self._with_range(fixation)
        self.fixations += 1
        self.attempts += fixation.attempts
        if not self.is_tentative:
            self._visited.add(fixation.point, self._radius_of(candidate))
        self._conclude(fixation)
        if self.view:
            self._rank(announce=fixation.detection is not None)
        return fixation

    def turn(self) -> None:
        """Takes up the next view of the plan."""
        self._enter_view(self.view_index + 1)

    def _aim_at(self, point: np.ndarray) -> float:
        """Gives its distance from the telephoto."""
        self._move(pose := self._pose_for(point))
        return float(np.linalg.norm(point - self.head.rig.camera("tele").placement(pose)[1]))

    def _close_in(self, candidate: Candidate) -> np.ndarray:
        """Without stereo only its direction from the wide camera is known. The telephoto finds the range."""
        wide, rig = candidate.view.left, self.head.rig
        eye, field = wide.camera.placement(wide.pose)[1], rig.camera("tele").fov[0]
        way = (candidate.point - eye) / np.linalg.norm(candidate.point - eye)
        baseline, tried = math.dist(wide.camera.position, rig.camera("tele").position), [ASSUMED_RANGE]
        for distance in _OTHER_RANGES:
            if min(baseline * abs(1 / distance - 1 / other) for other in tried) > field / 3:
                tried.append(distance)
        for distance in tried:
            if (surface := self._surface_towards(eye + distance * way, candidate)) is not None:
                point = eye + np.linalg.norm(surface - eye) * way
                if np.linalg.norm(point - surface) > _NEAR_ENOUGH * field * np.linalg.norm(point - eye):
                    nearer = self._surface_towards(point, candidate)  # that was only something beside it
                    return point if nearer is None else eye + np.linalg.norm(nearer - eye) * way
                return point
        return candidate.point

    def _surface_towards(self, point: np.ndarray, candidate: Candidate) -> np.ndarray | None:
        distance = self._aim_at(point)
        view, frame = view_along_gaze(self.head, candidate), self.head.grab("tele")
        with taking(self.head, self.head.rig.compute_seconds.stereo):
            found = parallax(frame, view.left, distance)
        return axis_of(frame, found.distance) if found else None

    def _with_range(self, fixation: FixationT) -> FixationT:
        """Without stereo, a report's range is measured by parallax, or else marked as unknown."""
        rig, detection = self.head.rig, fixation.detection
        if detection is None or rig.right:
            return fixation
        point = None
        if has_parallax(rig):
            is_wide = detection.frame.camera.position == rig.camera("left").position
            frame = self.head.grab("tele") if is_wide else detection.frame
            view = view_along_gaze(self.head, fixation.candidate)
            with taking(self.head, rig.compute_seconds.stereo):
                point = view.surface_on(frame, detection.position)
        if point is None:
            return replace(fixation, detection=replace(detection, has_range=False))
        return replace(fixation, point=point, detection=replace(detection, position=point, has_range=True))

    def _conclude(self, fixation: Fixation) -> None:
        if fixation.detection:
            self.detections.append(fixation.detection)
            if self.is_tentative:
                self._visited.add(fixation.point, self._radius)
        if fixation.detection or not self.is_tentative:
            self.attention.learn(fixation)
        self._tell(fixation)

    def _enter_view(self, index: int) -> None:
        pose, rig = self.plan[index], self.head.rig
        if self.attention.sweeps_by_pan and index and not rig.camera("left").fixed:
            # The base may have turned to reach something.
            yaw = self._yaw_to_reach(pose.pan + pose.yaw)
            pose = Pose(rig.pan.clamp(wrap_angle(pose.pan + pose.yaw - yaw)), pose.tilt, yaw)
        if rig.has_zoom("left") and self.fixation:  # it can zoom out for the next view on the way there
            self.head.zoom_to(rig.camera("left").fov[0], wait=False)
        self._move(pose)
        if rig.zoom and (self.fixation or not index):
            self.head.zoom_to(rig.camera("tele").fov[0], wait=False)
        self.view_index = index
        self._forget_view()

    def _pose_for(self, point: np.ndarray) -> Pose:
        rig = self.head.rig
        return rig.aim(point, self._yaw_to_reach(bearing(point - rig.pivot)[0]))

    def _yaw_to_reach(self, azimuth: float) -> float:
        rig, yaw = self.head.rig, self.head.pose().yaw
        return yaw_to_reach(azimuth, yaw, rig.pan.limits) if rig.base else yaw

    def _take_view(self) -> View:
        return View.take(self.head, self.view_index)

    def _move(self, pose: Pose) -> None:
        move_head(self.head, pose)

    def _forget_view(self) -> None:
        self.view = self.fixation = None
        self.candidates: list[Candidate] = []
        self._visited_earlier = len(self._visited)
        self._reserves_left = self.preset.reserves

    def _rank(self, announce: bool) -> None:
        assert self.view is not None
        costs = self.head.rig.compute_seconds
        with taking(self.head, costs.saliency + costs.stereo) if announce else nullcontext():
            self.candidates = self._select(self.view)
        if announce:
            self._tell(Ranking(self.view, self.candidates, self.attention.saliency, self.attention.weights))

    def _select(self, view: View) -> list[Candidate]:
        """The best proposals that are distinct, within reach and not yet visited.

        One visited from this view keeps its slot, or the list would refill until every last peak was seen.
        """
        listed = Places(self.head.rig.pivot)
        chosen: list[Candidate] = []
        slots, reserves = SLOTS, self._reserves_left
        for proposal in islice(self.attention.propose(view), self._most_proposals):
            if (reserves if proposal.reserve else slots) <= 0:
                continue
            pixel = float(proposal.pixel[0]), float(proposal.pixel[1])
            candidate = self._place(proposal, proposal.view or view, pixel)
            if candidate is None or candidate.point in listed or not self._can_reach(candidate.point):
                continue
            listed.add(candidate.point, self._radius_of(candidate))
            visit = self._visited.index(candidate.point)
            if visit is None:
                chosen.append(candidate)
                reserves -= proposal.reserve
            if not proposal.reserve and (visit is None or visit >= self._visited_earlier):
                slots -= 1
        return chosen[:SLOTS]

    def _place(self, proposal: Proposal, view: View, pixel: tuple[float, float]) -> Candidate | None:
        """Where in the world a proposal is; None leaves it out."""
        return Candidate(proposal, view.point_at(pixel), view)

    def _radius_of(self, candidate: Candidate | None) -> float:
        """Within which another place is the same one. Small signs may stand closer together than usual."""
        if candidate is None or (outline := candidate.proposal.outline) is None:
            return self._radius
        side = np.linalg.norm(outline - np.roll(outline, 1, axis=0), axis=1).max()
        return min(self._radius, 0.6 * float(side) / candidate.view.left.camera.fx)

    def _can_reach(self, point: np.ndarray) -> bool:
        rig = self.head.rig
        pan, tilt = bearing(point - rig.pivot)
        beyond_pan = 0 if rig.base else abs(rig.pan.clamp(pan) - pan)
        return max(beyond_pan, abs(rig.tilt.clamp(tilt) - tilt)) < self._radius

    def _tell(self, event: Ranking | Fixation) -> None:
        for listener in self._listeners:
            listener(event)
