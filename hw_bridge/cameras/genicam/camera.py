"""A GenICam camera. Each grab starts acquisition anew, since device clocks and queues differ by vendor."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, NonNegativeInt, TypeAdapter, field_validator

from fovsim.head import HeadError
from fovsim.inputs.errors import needs_extra
from hw_bridge.cameras.device import CameraDevice, MosaicCameraSettings, Shot, Stream
from hw_bridge.cameras.genicam.producers import find_producer
from hw_bridge.cameras.genicam.streams import DataStreams
from hw_bridge.cameras.watchdog import Watchdog
from hw_bridge.clock import Clock

_OPENING_SECONDS = 30
_harvesters: dict[Path, Any] = {}  # a producer can be opened only once in a process
_users: Counter[Path] = Counter()


class GenICamSettings(MosaicCameraSettings):
    NAMED_BY = ("producer", "serial")
    driver: Literal["genicam"]
    producer: str = Field(pattern=r"^[\w. -]+\.cti$")
    """The name of a GenTL producer on GENICAM_GENTL64_PATH. Not a path: a rig file brings no code along."""
    serial: str = Field(coerce_numbers_to_str=True)
    features: tuple[tuple[str, bool | int | float | str], ...] = ()
    """Pairs of name and value, set in this order, so that a selector can come more than once."""
    skip_frames: int = Field(default=0, ge=0, le=100)
    """Passed over in each grab, for automatic exposure to adapt."""
    streams: tuple[NonNegativeInt, ...] = Field(default=(), max_length=2)
    """Of a device with several: which to read, left eye first. By default the first, or the first two."""

    @field_validator("streams")
    @classmethod
    def _check_distinct(cls, streams: tuple[int, ...]) -> tuple[int, ...]:
        if len(set(streams)) < len(streams):
            raise ValueError("each eye needs a stream of its own")
        return streams


class GenICamCamera(CameraDevice):
    settings: GenICamSettings

    def __init__(self, settings: GenICamSettings, stream: Stream, clock: Clock) -> None:
        super().__init__(settings, stream, clock)
        with needs_extra("genicam", "A GenICam camera"):
            from genicam import genapi, gentl
            from harvesters.core import Harvester
        self._errors = genapi.GenericException, gentl.GenericException
        self._title = f"The {stream.name} camera (serial {settings.serial})"
        self._watchdog = Watchdog(self._title)
        self._producer = find_producer(settings.producer)
        self.acquirer: Any = None
        self._streams: DataStreams
        _users[self._producer] += 1
        try:
            self._call(partial(self._open, Harvester), _OPENING_SECONDS)
        except BaseException:
            self.close()
            raise

    def grab(self, count: int = 1) -> list[Shot]:
        shots = super().grab(count)
        self._call(self._streams.stop)
        return shots

    def shots(self) -> Iterator[Shot]:
        self._call(self._streams.stop)  # discards whatever a failed grab left
        asked = self.clock.now()
        self._call(self._streams.start)
        for number in count():
            pictures, tile = self._call(
                partial(self._streams.fetch, self.clock, self.settings.timeout_seconds)
            )
            exposed = max(asked, self.clock.now() - 1 / self.stream.frame_rate)
            if number >= self.settings.skip_frames:
                yield self._shot(pictures, tile and (self.settings.bayer or tile), exposed)

    def close(self) -> None:
        if self._watchdog.is_stuck:
            return
        if self.acquirer:
            with suppress(HeadError):
                if self.acquirer.is_acquiring():
                    self._call(self._streams.stop)
            with suppress(HeadError):
                self._call(self.acquirer.destroy)
        _users[self._producer] -= 1
        if not _users[self._producer] and self._producer in _harvesters:
            self._call(_harvesters.pop(self._producer).reset)

    def _open(self, make_harvester: Callable[[], Any]) -> None:
        if self._producer not in _harvesters:
            _harvesters[self._producer] = harvester = make_harvester()
            harvester.add_file(str(self._producer))
            harvester.update()
        harvester = _harvesters[self._producer]
        serials = [info.serial_number for info in harvester.device_info_list]
        if self.settings.serial not in serials:
            raise HeadError(f"{self._title} is not connected. Found: {', '.join(serials) or 'none'}.")
        self.acquirer = harvester.create(serials.index(self.settings.serial))
        chosen = self.settings.streams[: self.stream.eyes]
        self._streams = DataStreams(self.acquirer, chosen, self.stream, self._title)
        features = [("AcquisitionMode", "Continuous"), *self.settings.features]
        for name, value in features:
            try:
                node = getattr(self.acquirer.remote_device.node_map, name)
                if isinstance(node.value, float):  # YAML leaves 8e3 as text
                    value = float(value)
                elif isinstance(node.value, bool):  # and "on", which is also the name of many a choice
                    value = TypeAdapter(bool).validate_python(value)
                if node.value != value:  # one with a single choice may be read-only
                    node.value = value
            except (AttributeError, TypeError, ValueError, OverflowError, *self._errors) as error:
                reason = str(error) or "it has none of that name"
                raise HeadError(f"{self._title} refuses the feature {name} = {value}: {reason}") from None

    def _call(self, call: Callable[[], Any], seconds: float | None = None) -> Any:
        try:
            return self._watchdog.run(call, seconds or self.settings.timeout_seconds + 1)
        except self._errors as error:
            raise HeadError(f"{self._title} failed: {error}") from None
