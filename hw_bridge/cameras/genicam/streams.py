"""Whole exposures from a device's data streams. harvesters opens them all, and leaves the rest to us."""

from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from fovsim.head import HeadError
from hw_bridge.cameras.bayer import MONO
from hw_bridge.cameras.device import Stream
from hw_bridge.clock import Clock

_TILES = {"Mono8": MONO, "BayerRG8": "RGGB", "BayerGR8": "GRBG", "BayerGB8": "GBRG", "BayerBG8": "BGGR"}
_COLOUR_ORDERS = {"RGB8": "RGB", "BGR8": "BGR", "RGBa8": "RGBa", "BGRa8": "BGRa"}
_POLL_SECONDS = 0.005  # an idle stream holds up the others for this long


@dataclass(frozen=True)
class Delivery:
    pictures: list[np.ndarray]
    tile: str | None
    moment: float
    """In frames: by the device's clock if it stamps them, or else by its count."""


class DataStreams:
    """`chosen` numbers the streams to read, left eye first. By default, as many of the first as it takes."""

    def __init__(self, acquirer: Any, chosen: tuple[int, ...], wanted: Stream, title: str) -> None:
        self._acquirer, self._wanted, self._title = acquirer, wanted, title
        count = len(acquirer.data_streams)
        if max(chosen, default=0) >= count:
            raise HeadError(f"{title} has {count} streams, from 0. Correct hardware.{wanted.name}.streams.")
        self._chosen = chosen or tuple(range(min(count, wanted.eyes)))
        self._announced: list[tuple[Any, Any]] = []
        self._announce, acquirer._announce_buffers = acquirer._announce_buffers, self._note_buffers

    def start(self) -> None:
        try:
            self._acquirer.start()
        finally:
            self._acquirer._announced_buffers = []

    def stop(self) -> None:
        """harvesters 1.4 would revoke the last stream's buffers from every stream, which fails."""
        self._acquirer.stop()
        while self._announced:
            stream, buffer = self._announced.pop()
            stream.revoke_buffer(buffer)

    def fetch(self, clock: Clock, seconds: float) -> tuple[list[np.ndarray], str | None]:
        """The pictures of one exposure, and their tile."""
        deadline = clock.now() + seconds
        held: dict[int, list[Delivery]] = {}
        while clock.now() < deadline:
            for number, delivery in self._deliveries():
                held.setdefault(number, []).append(delivery)
            for first in held.get(self._chosen[0], ()):
                if len(self._chosen) == 1 or self._has_all_eyes(first):
                    return first.pictures, first.tile
                for second in held.get(self._chosen[1], ()):
                    if abs(first.moment - second.moment) < 0.5:
                        return first.pictures + second.pictures, first.tile
            held = {number: deliveries[-2:] for number, deliveries in held.items()}
        if silent := [number for number in self._chosen if number not in held]:
            raise HeadError(
                f"{self._title} sent no whole frame on stream {silent[0]}. Check its cable, that TriggerMode "
                f"is Off, and hardware.{self._wanted.name}.streams."
            )
        raise HeadError(f"{self._title} does not expose its two streams together. Check its features.")

    def _note_buffers(self, data_stream: Any, _buffer_tokens: list) -> list:
        buffers = self._announce(data_stream, _buffer_tokens)
        self._announced += [(data_stream, buffer) for buffer in buffers]
        return buffers

    def _deliveries(self) -> Iterator[tuple[int, Delivery]]:
        fetched = self._acquirer.try_fetch(timeout=_POLL_SECONDS)  # None for an incomplete frame too
        buffers = dict(enumerate(fetched if isinstance(fetched, list) else [fetched]))
        with ExitStack() as lent:
            for buffer in filter(None, buffers.values()):
                lent.enter_context(buffer)
            yield from ((number, self._read(buffers[number])) for number in self._chosen if buffers[number])

    def _has_all_eyes(self, delivery: Delivery) -> bool:
        """As two parts, or side by side."""
        return sum(picture.shape[1] for picture in delivery.pictures) >= 2 * self._wanted.size[0]

    def _read(self, buffer: Any) -> Delivery:
        parts, moment = buffer.payload.components[: self._wanted.eyes], 0.0
        if len(self._chosen) > 1:
            seconds = buffer.timestamp and buffer.timestamp / buffer.timestamp_frequency
            moment = seconds * self._wanted.frame_rate or buffer.frame_id
        return Delivery([self._copy(part) for part in parts], _TILES.get(parts[0].data_format), moment)

    def _copy(self, part: Any) -> np.ndarray:
        if part.data_format not in _TILES | _COLOUR_ORDERS:
            known = ", ".join(_TILES | _COLOUR_ORDERS)
            raise HeadError(f"{self._title} sends {part.data_format}. Set PixelFormat to one of {known}.")
        order = _COLOUR_ORDERS.get(part.data_format, "Y")
        rows = part.data.reshape(part.height, -1)[:, : part.width * len(order)]  # rows may be padded
        pixels = rows.reshape(part.height, part.width, len(order))
        return pixels[..., 0].copy() if order == "Y" else pixels.take([order.index(c) for c in "RGB"], axis=2)
