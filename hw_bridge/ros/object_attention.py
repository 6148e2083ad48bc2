"""The object-based attention node: outlines the object at a peak, and masks it in each later frame."""

from functools import partial

import numpy as np

from fovsim.gaze.objects.outline import outline_at, sighting_in
from fovsim.gaze.view import View
from fovsim.head import Rig
from hw_bridge import messages
from hw_bridge.ros import topics
from hw_bridge.ros.node import Node, Outgoing, Parts, Recent, check_profile, frame_from, view_from
from hw_bridge.ros.records import Look, OutlineRecord, Peak


class ObjectAttentionNode(Node):
    def __init__(self, profile: str, device: str) -> None:
        super().__init__(
            "object_attention", [topics.OUTLINE, topics.PICTURE, topics.PICTURE_INFO, topics.MASK]
        )
        self._profile, self._device = profile, device
        self._rig: Rig | None = None
        self._views = Recent(3)
        self._in_use: dict[int, View] = {}
        """Without stereo, every later wide frame is a view too, and must not push this one out."""
        self._early: tuple[int, Peak] | None = None
        self.listen(topics.RIG, self._hear_rig)
        for eyes in (("left", "right"), ("left",)):
            self.gather(topics.frame_topics(*eyes), partial(self._hear_view, eyes))
        self.listen(topics.PEAK, self._hear_peak)
        for camera in ("left", "tele"):
            self.answer([topics.LOOK, *topics.frame_topics(camera)], partial(self._mask, camera))

    def _hear_rig(self, _: int, rig: Rig) -> None:
        self._rig = rig

    def _hear_view(self, eyes: tuple[str, ...], stamp: int, parts: Parts) -> None:
        if self._rig and eyes == self._rig.camera_names[:-1]:
            self._views[stamp] = view_from(parts, stamp, self._rig)
            if self._early:
                self._hear_peak(*self._early)

    def _hear_peak(self, stamp: int, peak: Peak) -> None:
        """A peak may overtake its images."""
        check_profile(self._profile, peak.profile)
        if peak.view in self._views:
            self._in_use = {peak.view: self._views[peak.view]}
        self._early = None if peak.view in self._in_use else (stamp, peak)
        if not self._early:
            outline = outline_at(
                self._in_use[peak.view].at_range(peak.range), peak.pixel, self._profile, self._device
            )
            self.publish([(topics.OUTLINE, OutlineRecord.of(outline).fields(stamp))])

    def _mask(self, camera: str, stamp: int, parts: Parts) -> Outgoing:
        if not self._rig:
            return []
        look: Look = parts[topics.LOOK]
        check_profile(self._profile, look.profile)
        source = frame_from(parts, stamp, self._rig, camera)
        sighting = sighting_in(source, look.outline.outline(), self._profile, camera, look.round_mask)
        return [
            (topics.PICTURE_INFO, messages.camera_info(sighting.frame.camera, stamp, camera)),
            (topics.PICTURE, messages.image(sighting.frame.image, stamp, camera)),
            (topics.MASK, messages.image(sighting.mask * np.uint8(255), stamp, camera)),
        ]
