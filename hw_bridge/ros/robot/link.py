"""The topics of a robot, and waiting for them with a deadline."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from difflib import get_close_matches
from typing import Any, TypeVar

from fovsim.head import HeadError
from hw_bridge.clock import Clock
from hw_bridge.messages import Fields, Topic
from hw_bridge.ros.robot.settings import RobotSettings

Listener = Callable[[Any], None]
Result = TypeVar("Result")
_POLL_SECONDS = 0.005
_DISCOVERY_POLL_SECONDS = 0.05


class Link(ABC):
    """Listeners may be called on another thread, so they only note what they hear."""

    def __init__(self, settings: RobotSettings, clock: Clock) -> None:
        self.settings, self.clock = settings, clock

    @abstractmethod
    def offers(self) -> dict[str, str]:
        """The type of each topic that has a publisher."""

    @abstractmethod
    def subscribe(self, topic: Topic, listener: Listener) -> None: ...

    @abstractmethod
    def publish(self, topic: Topic, fields: Fields) -> None: ...

    @abstractmethod
    def is_heard(self, topic: Topic) -> bool:
        """Whether what is published there has a subscriber."""

    @abstractmethod
    def knows(self, topic: Topic) -> bool:
        """Whether its type is installed."""

    @abstractmethod
    def close(self) -> None: ...

    def wait_for(
        self, find: Callable[[], Result | None], seconds: float, poll: float = _POLL_SECONDS
    ) -> Result | None:
        deadline = self.clock.now() + seconds
        while not (found := find()) and self.clock.now() < deadline:
            self.clock.sleep(poll)
        return found

    def discover(self, find: Callable[[], Result | None]) -> Result | None:
        return self.wait_for(find, self.settings.discovery_seconds, _DISCOVERY_POLL_SECONDS)

    def listen(self, key: str, name: str, kinds: tuple[str, ...], listener: Listener) -> None:
        """To the topic that `hardware.<key>` names, once it has a publisher."""
        kind = self.discover(lambda: self.offers().get(name))
        if kind in kinds:
            return self.subscribe(Topic(name, str(kind)), listener)
        problem = f"{name} carries {kind}, not {' or '.join(kinds)}" if kind else f"Nothing publishes {name}"
        suitable = [topic for topic, offered in self.offers().items() if offered in kinds]
        if nearest := get_close_matches(name, suitable, n=8, cutoff=0):
            raise HeadError(f"{problem}. Set hardware.{key} to one of: {', '.join(nearest)}.")
        remedy = "Start the robot, and check ROS_DOMAIN_ID"
        if not self.settings.network:
            remedy += ". If the robot is another machine, set hardware.ros.network to true"
        raise HeadError(f"{problem}, which hardware.{key} names. {remedy}.")
