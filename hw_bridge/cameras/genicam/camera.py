"""A GenICam camera. Each grab starts acquisition anew, since device clocks and queues differ by vendor."""

from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, Literal

import numpy as np
from pydantic import Field, TypeAdapter

from fovsim.head import HeadError
from fovsim.inputs.errors import needs_extra
from hw_bridge.cameras.bayer import MONO
from hw_bridge.cameras.device import CameraDevice, MosaicCameraSettings, Shot, Stream
from hw_bridge.cameras.genicam.producers import find_producer
from hw_bridge.cameras.watchdog import Watchdog
from hw_bridge.clock import Clock

_OPENING_SECONDS = 30
_TILES = {"Mono8": MONO, "BayerRG8": "RGGB", "BayerGR8": "GRBG", "BayerGB8": "GBRG", "BayerBG8": "BGGR"}
_COLOUR_ORDERS = {"RGB8": "RGB", "BGR8": "BGR", "RGBa8": "RGBa", "BGRa8": "BGRa"}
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
        _users[self._producer] += 1
        try:
            self._call(partial(self._open, Harvester), _OPENING_SECONDS)
        except BaseException:
            self.close()
            raise

    def grab(self, count: int = 1) -> list[Shot]:
        shots = super().grab(count)
        self._call(self.acquirer.stop)
        return shots

    def shots(self) -> Iterator[Shot]:
        self._call(self.acquirer.stop)  # discards whatever a failed grab left
        asked = self.clock.now()
        self._call(self.acquirer.start)
        for number in count():
            pictures, tile = self._call(self._fetch)
            exposed = max(asked, self.clock.now() - 1 / self.stream.frame_rate)
            if number >= self.settings.skip_frames:
                yield self._shot(pictures, tile and (self.settings.bayer or tile), exposed)

    def close(self) -> None:
        if self._watchdog.is_stuck:
            return
        if self.acquirer:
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

    def _fetch(self) -> tuple[list[np.ndarray], str | None]:
        deadline = self.clock.now() + self.settings.timeout_seconds
        while (left := deadline - self.clock.now()) > 0:  # harvesters takes a time-out of 0 as none
            if buffer := self.acquirer.try_fetch(timeout=left):  # None for an incomplete frame too
                with buffer:
                    parts = buffer.payload.components[: self.stream.eyes]
                    return [self._copy(part) for part in parts], _TILES.get(parts[0].data_format)
        raise HeadError(f"{self._title} sent no whole frame. Check its cable, and that TriggerMode is Off.")

    def _copy(self, part: Any) -> np.ndarray:
        if part.data_format not in _TILES | _COLOUR_ORDERS:
            known = ", ".join(_TILES | _COLOUR_ORDERS)
            raise HeadError(f"{self._title} sends {part.data_format}. Set PixelFormat to one of {known}.")
        order = _COLOUR_ORDERS.get(part.data_format, "Y")
        rows = part.data.reshape(part.height, -1)[:, : part.width * len(order)]  # rows may be padded
        pixels = rows.reshape(part.height, part.width, len(order))
        return pixels[..., 0].copy() if order == "Y" else pixels.take([order.index(c) for c in "RGB"], axis=2)

    def _call(self, call: Callable[[], Any], seconds: float | None = None) -> Any:
        try:
            return self._watchdog.run(call, seconds or self.settings.timeout_seconds + 1)
        except self._errors as error:
            raise HeadError(f"{self._title} failed: {error}") from None
