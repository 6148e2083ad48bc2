"""The other four nodes, as the head and the examiner of a `NamingSearch`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, cast

from fovsim.gaze.objects.events import Judgement
from fovsim.gaze.objects.examiner import NamingExaminer
from fovsim.gaze.objects.outline import ObjectCrop, Outline
from fovsim.gaze.objects.search import NamingSearch
from fovsim.gaze.view import View
from fovsim.head import Frame, HeadError, Pose, Rig
from fovsim.head.rig import CAMERA_NAMES
from hw_bridge import messages
from hw_bridge.ros import topics
from hw_bridge.ros.node import Node, Outgoing, Parts, frame_from, view_from
from hw_bridge.ros.records import BeliefRecord, Look, OutlineRecord, Peak
from hw_bridge.ros.topics import Topic

REPEAT_SECONDS = 1.0
_COMPLAIN_SECONDS = 15.0
_FROM_HEAD = [topics.HEAD_STATUS, *topics.frame_topics(*CAMERA_NAMES)]
_SIGHTING = [topics.PICTURE_INFO, topics.PICTURE, topics.MASK]


class Asker:
    """Makes one request at a time. `spin` lets the process's nodes work for a moment."""

    def __init__(self, node: Node, spin: Callable[[], None]) -> None:
        self.node, self._spin = node, spin
        self._stamp = 0
        self._parts: Parts = {}
        for topic in (*_FROM_HEAD, *_SIGHTING, topics.OUTLINE, topics.BELIEF):
            node.listen(topic, partial(self._hear, topic))

    def ask(
        self, stamp: int, request: Outgoing, replies: Sequence[Topic], context: Outgoing | None = None
    ) -> Parts:
        """Repeats the request until it is answered; `context` is what a restarted node would lack as well."""
        self._stamp, self._parts = stamp, {}
        self.node.publish(request)
        self.wait_for(
            lambda: next((topic for topic in replies if topic not in self._parts), None),
            lambda: self.node.publish([*(context or ()), *request]),
        )
        return self._parts

    def wait_for(
        self, missing: Callable[[], Topic | None], repeat: Callable[[], None] = lambda: None
    ) -> None:
        repeated = complained = time.monotonic()
        while topic := missing():
            if (now := time.monotonic()) > repeated + REPEAT_SECONDS:
                repeated = now
                repeat()
            if now > complained + _COMPLAIN_SECONDS:
                complained = now
                self.node.log.warning(f"Still waiting for {topic.name}. Are all five nodes running?")
            self._spin()

    def _hear(self, topic: Topic, stamp: int, value: Any) -> None:
        if stamp == self._stamp:
            if topic is topics.HEAD_STATUS and value.refusal:
                raise HeadError(value.refusal)
            self._parts[topic] = value


class RemoteHead:
    """The part of `Head` that a `RemoteSearch` needs. Goals hold the whole pose, for a restarted head."""

    def __init__(self, asker: Asker, rig: Rig) -> None:
        self._asker, self.rig = asker, rig
        self._goal: Pose | None = None
        self._seconds = self._last_reading = 0.0
        self.ask(asker.node.new_stamp())

    def move(self, pose: Pose) -> None:
        self._goal = pose
        self.ask(self._asker.node.new_stamp())

    def pose(self) -> Pose:
        return self._pose

    def zoom_to(self, fov: float, wait: bool = True) -> None:
        """Objects are named at the usual field, and the head node zooms out for a wide view by itself."""

    def grab(self, camera: str) -> Frame:
        stamp = self._asker.node.new_stamp()
        return frame_from(self.ask(stamp, camera, topics.frame_topics(camera)), stamp, self.rig, camera)

    def take_view(self, index: int) -> View:
        """The one in which the object attention node is to find outlines."""
        stamp = self.pair_stamp = self._asker.node.new_stamp()
        self.pair_request = self._request(stamp, topics.STEREO)
        parts = self.ask(stamp, topics.STEREO, topics.frame_topics(*self.rig.camera_names[:-1]))
        return view_from(parts, stamp, self.rig, index)

    def now(self) -> float:
        return self._seconds

    def wait(self, seconds: float) -> None:
        """The head node has waited out the declared compute times already."""

    def ask(
        self, stamp: int, camera: str = "", replies: Sequence[Topic] = (), also: Outgoing | None = None
    ) -> Parts:
        request = [*(also or ()), *self._request(stamp, camera)]
        parts = self._asker.ask(stamp, request, [topics.HEAD_STATUS, *replies])
        status = parts[topics.HEAD_STATUS]
        self._pose = Pose(status.pan, status.tilt, status.yaw)
        self._seconds += max(status.seconds - self._last_reading, 0)  # a restart sets its clock back
        self._last_reading = status.seconds
        return parts

    def _request(self, stamp: int, camera: str) -> Outgoing:
        joints = messages.joint_state(self._goal, stamp) if self._goal else {}
        return [(topics.GOAL, {**joints, "header": messages.header(stamp, camera)})]


class RemoteExaminer(NamingExaminer):
    def __init__(self, asker: Asker, head: RemoteHead, profile: str) -> None:
        super().__init__(head.rig, profile)
        self._asker, self._head = asker, head

    def outline_at(self, view: View, pixel: tuple[float, float]) -> Outline:
        stamp, peak = (
            self._asker.node.new_stamp(),
            Peak(view=self._head.pair_stamp, pixel=pixel, profile=self.profile, range=view.usual_range),
        )
        parts = self._asker.ask(
            stamp, [(topics.PEAK, peak.fields(stamp))], [topics.OUTLINE], self._head.pair_request
        )
        return parts[topics.OUTLINE].outline()

    def _look(self, camera: str, round_mask: bool, afresh: bool) -> tuple[ObjectCrop, Judgement]:
        if afresh:
            self._attempt = self._asker.node.new_stamp()
        outline = OutlineRecord.of(self._outline)
        look = Look.model_validate(
            {
                "outline": outline,
                "camera": camera,
                "round_mask": round_mask,
                "attempt": self._attempt,
                "profile": self.profile,
            }
        )
        replies = [*topics.frame_topics(camera), *_SIGHTING, topics.BELIEF]
        belief = BeliefRecord(dropped=True)
        while belief.dropped:  # someone else moved the head; the next goal brings it back
            stamp = self._asker.node.new_stamp()
            parts = self._head.ask(stamp, camera, replies, [(topics.LOOK, look.fields(stamp))])
            belief = parts[topics.BELIEF]
        source = frame_from(parts, stamp, self._rig, camera)
        lens = messages.read_camera(parts[topics.PICTURE_INFO], source.camera)
        picture = replace(source, image=parts[topics.PICTURE], camera=lens)
        sighting = ObjectCrop(camera, picture, parts[topics.MASK] > 0, source, self._outline)
        return sighting, Judgement(**belief.model_dump(exclude={"dropped"}))


class RemoteSearch(NamingSearch):
    def _take_view(self) -> View:
        return cast(RemoteHead, self.head).take_view(self.view_index)

    def _move(self, pose: Pose) -> None:
        """As one goal, so that the base and the pan-tilt unit move at once."""
        cast(RemoteHead, self.head).move(pose)
