"""The camera head node: moves any `Head` and takes frames on request."""

from typing import Any

from fovsim.gaze.search import move_head, taking
from fovsim.gaze.view import View
from fovsim.head import Head, HeadError, Pose
from fovsim.head.rig import CAMERA_NAMES
from fovsim.inputs.errors import InputError, unknown_name
from hw_bridge import messages
from hw_bridge.ros import topics
from hw_bridge.ros.description import urdf_of
from hw_bridge.ros.node import Node, Outgoing, Recent
from hw_bridge.ros.records import HeadStatus, SearchStatus


class DetectionRecorder:
    """A recording holds one search: it is finished when that one is done."""

    def __init__(self, recorder: Any) -> None:
        self._recorder, self._noted = recorder, 0
        self._has_begun = False

    def hear(self, _: int, status: SearchStatus) -> None:
        self._has_begun |= not status.done  # an earlier search's last status is latched
        if self._has_begun:
            for named in status.detections[self._noted :]:
                self._recorder.add_detection(named)
            self._noted = len(status.detections)
            if status.done:
                self._recorder.finish()


_HEARTBEAT_SECONDS = 0.2


class CameraHead(Node):
    """A goal names the joints to move and, in its `frame_id`, any camera to expose there.

    A goal that makes no sense is refused. A failure of the head itself ends the node.
    """

    def __init__(self, head: Head) -> None:
        own = topics.HEAD_STATUS, topics.RIG, topics.DESCRIPTION
        super().__init__("camera_head", [*own, *topics.frame_topics(*CAMERA_NAMES)])
        self._head = head
        self._pose = self._goal = head.pose()
        self._answers = Recent()
        self._last_pair: tuple[int, Outgoing] = 0, []
        self.publish(
            [
                (topics.RIG, {"data": head.rig.model_dump_json()}),
                (topics.DESCRIPTION, {"data": urdf_of(head.rig)}),
            ]
        )
        self.listen(topics.GOAL, self._hear_goal)
        self.ros.create_timer(_HEARTBEAT_SECONDS, lambda: self.publish(self._joints(self.new_stamp())))

    def _hear_goal(self, stamp: int, goal: Any) -> None:
        stamp = stamp or self.new_stamp()
        if stamp == self._last_pair[0]:  # a restarted node may need it again, many saccades later
            self.publish(self._last_pair[1])
        elif stamp in self._answers:
            self.publish(self._answers[stamp])
        else:
            self._answers[stamp] = self._obey(stamp, goal)
            self.publish(self._answers[stamp])

    def _obey(self, stamp: int, goal: Any) -> Outgoing:
        camera = goal.header.frame_id
        try:
            pose, field = self._checked(goal)
        except (InputError, HeadError) as error:
            self.log.warning(f"Refusing a goal: {error}")
            return self._status(stamp, str(error))
        if field:
            self._head.zoom_to(field, wait=False)
        if goal.name and (not camera or pose != self._goal):
            move_head(self._head, pose)
            self._goal, self._pose = pose, self._head.pose()
        if not camera:
            return self._joints(self.new_stamp()) + self._status(stamp)
        outgoing = self._expose(stamp, camera) + self._status(stamp)
        if camera == topics.STEREO:
            self._last_pair = stamp, outgoing
        return outgoing

    def _checked(self, goal: Any) -> tuple[Pose, float | None]:
        """The pose, and any field to zoom to."""
        rig = self._head.rig
        if goal.header.frame_id not in ("", topics.STEREO, *rig.camera_names):
            raise unknown_name("camera", goal.header.frame_id, (topics.STEREO, *rig.camera_names))
        joints = (*messages.JOINTS, topics.ZOOM) if rig.zoom else messages.JOINTS
        if unknown := [name for name in goal.name if name not in joints]:
            raise unknown_name("joint", unknown[0], joints)
        if len(goal.name) != len(goal.position):
            raise InputError("A goal needs one position, in radians, for each name.")
        wanted = dict(zip(goal.name, goal.position, strict=True))
        field = rig.check_zoom(wanted.pop(topics.ZOOM)) if topics.ZOOM in wanted else None
        pose = self._goal._replace(**wanted)
        if goal.name:
            rig.check_reach(pose.pan, pose.tilt)
        rig.check_turn(pose.yaw)
        return pose, field

    def _expose(self, stamp: int, camera: str) -> Outgoing:
        head, costs = self._head, self._head.rig.compute_seconds
        if camera == topics.STEREO:
            view, cost = View.take(head), costs.saliency + costs.stereo
            frames = {"left": view.left} | ({"right": view.right} if view.right else {})
        else:
            frames, cost = {camera: head.grab(camera)}, costs.recognition
        outgoing: Outgoing = []
        with taking(head, cost):  # a simulated clock stands still while the other nodes work
            for name, frame in frames.items():
                self._pose = frame.pose
                info = messages.rig_camera_info(head.rig, name, frame.camera, stamp)
                outgoing.append((topics.CAMERA_INFOS[name], info))
                outgoing.append((topics.IMAGES[name], messages.image(frame.image, stamp, name)))
        return self._joints(stamp) + outgoing

    def _joints(self, stamp: int) -> Outgoing:
        return [(topics.JOINT_STATES, messages.joint_state(self._pose, stamp))]

    def _status(self, stamp: int, refusal: str | None = None) -> Outgoing:
        status = HeadStatus(**self._pose._asdict(), seconds=self._head.now(), refusal=refusal)
        return [(topics.HEAD_STATUS, status.fields(stamp))]
