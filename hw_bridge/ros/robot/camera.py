"""A camera that is one image topic, or a stereo pair that is two."""

from collections.abc import Iterator
from itertools import product

from fovsim.head import Camera, HeadError
from hw_bridge.cameras.device import CameraDevice, Shot, Stream
from hw_bridge.messages import read_stamp
from hw_bridge.ros.robot.feed import Feed, Received
from hw_bridge.ros.robot.joints import JointStates
from hw_bridge.ros.robot.link import Link
from hw_bridge.ros.robot.settings import TopicCameraSettings

_PAIR_NANOSECONDS = 5_000_000


class TopicCamera(CameraDevice):
    settings: TopicCameraSettings

    def __init__(
        self, settings: TopicCameraSettings, stream: Stream, link: Link, joints: JointStates
    ) -> None:
        super().__init__(settings, stream, link.clock)
        self._link = link
        topics = {"image": settings.image, "right_image": settings.right_image}
        self.feeds = [
            Feed(link, joints, settings, f"{stream.name}.{key}", name) for key, name in topics.items() if name
        ]
        eyes = self._shot([feed.first_picture()[0] for feed in self.feeds], None, 0).eyes
        self.size = eyes[0].shape[1], eyes[0].shape[0]

    def set_lens(self, lens: Camera) -> None:
        for feed in self.feeds:
            feed.lens = lens.resized(*self.size)

    def shots(self) -> Iterator[Shot]:
        latency = self.settings.latency_seconds
        earliest = self.clock.now() + latency
        while True:
            asked = self.clock.now()
            exposure = self._await_exposure(earliest) or self._fail(asked)
            pictures, tiles = zip(*map(Feed.picture, self.feeds, exposure), strict=True)
            earliest = max(each.made for each in exposure) + 1e-6
            tile = tiles[0] and (self.settings.bayer or tiles[0])
            yield self._shot(list(pictures), tile, exposure[0].made - latency / 2)

    def close(self) -> None:
        """Its subscriptions end with the link."""

    def _await_exposure(self, earliest: float) -> tuple[Received, ...] | None:
        def find() -> tuple[Received, ...] | None:
            nonlocal earliest
            for exposure in product(*(feed.since(earliest) for feed in self.feeds)):
                first, last = read_stamp(exposure[0].message), read_stamp(exposure[-1].message)
                if abs(first - last) <= _PAIR_NANOSECONDS:
                    if not any(map(Feed.is_frozen, self.feeds, exposure)):
                        return exposure
                    earliest = max(earliest, min(each.made for each in exposure) + 1e-6)
            return None

        return self._link.wait_for(find, self.settings.latency_seconds + self.settings.timeout_seconds)

    def _fail(self, asked: float) -> tuple[Received, ...]:
        troubles = filter(None, (feed.trouble(asked) for feed in self.feeds))
        raise HeadError(
            next(troubles, None)
            or f"No exposure came whole on {' and '.join(feed.topic for feed in self.feeds)}. If two cameras "
            "are not stamped together, name them under hardware.left and hardware.right."
        )
