"""The visual attention node: finds the salient places, sends the head there, and lists what was named."""

from collections.abc import Callable
from importlib.util import find_spec

import numpy as np

from fovsim.gaze.attention.objects import ObjectAttention
from fovsim.gaze.events import Candidate, Fixation, Ranking
from fovsim.gaze.naming_codes import shortest_saccade
from fovsim.gaze.presets import preset_for
from fovsim.head import Rig
from fovsim.head.camera import bearing, wrap_angle
from hw_bridge import messages
from hw_bridge.ros import topics
from hw_bridge.ros.node import Node
from hw_bridge.ros.records import Named, SearchStatus
from hw_bridge.ros.remote import Asker, RemoteExaminer, RemoteHead, RemoteSearch


class VisualAttention(Node):
    def __init__(self, profile: str, device: str, seed: int, spin: Callable[[], None]) -> None:
        self._lists = {topics.MARKERS: messages.markers}
        if find_spec("vision_msgs"):  # it is not part of a base installation
            self._lists[topics.DETECTIONS] = messages.detections
        requests = topics.GOAL, topics.PEAK, topics.LOOK
        super().__init__("visual_attention", [*requests, topics.SALIENCY, topics.SEARCH_STATUS, *self._lists])
        self._profile, self._seed = profile, seed
        self._attention = ObjectAttention(profile, device)
        self._asker = Asker(self, spin)
        self._rig: Rig | None = None
        self.is_due = True
        """Whether a search has been asked for and has not begun."""
        self.listen(topics.RIG, lambda _, rig: setattr(self, "_rig", rig))
        self.listen(topics.RESTART, lambda *_: setattr(self, "is_due", True))

    def search_room(self) -> None:
        """Takes the nearest candidate, and looks at it until its verdict is final."""
        self.is_due = False
        self._asker.wait_for(lambda: None if self._rig else topics.RIG)
        assert self._rig
        self._head = RemoteHead(self._asker, self._rig)
        self._attention.reset(self._seed)
        examiner = RemoteExaminer(self._asker, self._head, self._profile)
        search = RemoteSearch(self._head, self._attention, examiner, preset_for(self._profile), [self._show])
        self._report(search)
        while True:
            search.scan()
            while search.candidates:
                search.visit(search.candidates[shortest_saccade(self._saccades_to(search.candidates))])
                while search.open and not search.open.is_final:
                    search.keep_looking()
                search.answer()
                self._report(search)
            if not search.views_left:
                break
            search.turn()
        self._report(search, done=True)
        self.log.info(
            f"Named {len(search.detections)} objects, "
            f"in {search.fixations} fixations and {search.seconds:.1f} s of robot time."
        )

    def _saccades_to(self, candidates: list[Candidate]) -> list[tuple[float, float]]:
        gaze, bearings = (
            self._head.pose(),
            (bearing(each.point - self._head.rig.pivot) for each in candidates),
        )
        return [(wrap_angle(azimuth - gaze.yaw - gaze.pan), up - gaze.tilt) for azimuth, up in bearings]

    def _show(self, event: Ranking | Fixation) -> None:
        if isinstance(event, Ranking):
            self.log.info(f"View {event.view.index + 1}: {len(event.candidates)} candidates")
            assert event.saliency is not None
            levels = (255 * event.saliency.clip(0, 1)).astype(np.uint8)
            self.publish([(topics.SALIENCY, messages.image(levels, self._head.pair_stamp, "left"))])
        elif found := event.detection:
            place = "x {:.2f}  y {:.2f}  z {:.2f} m".format(*found.position)
            place += "" if found.has_range else " (range unknown)"
            self.log.info(f"{found.label} at {place}, score {found.score:.2f}")

    def _report(self, search: RemoteSearch, done: bool = False) -> None:
        stamp = self.new_stamp()
        named = [
            Named(
                label=each.label,
                score=each.score,
                position=each.position.tolist(),
                time=each.time,
                has_range=each.has_range,
            )
            for each in search.detections
            if each.label
        ]
        status = SearchStatus(
            done=done, fixations=search.fixations, task_seconds=search.seconds, detections=named
        )
        self.publish([(topic, listing(search.detections, stamp)) for topic, listing in self._lists.items()])
        self.publish([(topics.SEARCH_STATUS, status.fields(stamp))])
