"""A VISCA camera as `Motors`.

The protocol has no checksum, and a damaged position is often a sound one. So no reading is believed alone,
unless it repeats the last.
"""

import math
from collections.abc import Callable
from functools import partial

import numpy as np

from fovsim.head import Rig
from hw_bridge.clock import Clock
from hw_bridge.motors.supervisor import Supervisor, Travel
from hw_bridge.ports import Port, WireFault
from hw_bridge.visca import messages as visca
from hw_bridge.visca.link import Busy, ViscaLink, open_link, open_port
from hw_bridge.visca.settings import ViscaSettings

Numbers = tuple[int, ...]
_MOST_STEPS = 0x7FFF


class ViscaCamera:
    """VISCA's pan is positive to the right, and ours to the left."""

    def __init__(self, settings: ViscaSettings, rig: Rig, link: ViscaLink) -> None:
        self._link, self._speeds = link, bytes([settings.pan_speed, settings.tilt_speed])
        self._steps = -math.radians(rig.pan.step_deg), math.radians(rig.tilt.step_deg)
        self._believed: dict[bytes, Numbers] = {}
        self._orders: dict[bytes, bytes] = {}
        """The latest move and zoom since a halt."""

    @property
    def faults(self) -> int:
        return self._link.faults

    def start_move(self, pan: float, tilt: float) -> None:
        position = visca.to_digits(round(pan / self._steps[0]), round(tilt / self._steps[1]))
        self._order(visca.MOVE, self._speeds + position)

    def angles(self) -> tuple[float, float]:
        pan, tilt = self._measure(visca.ASK_POSITION, 2, signed=True)
        return pan * self._steps[0], tilt * self._steps[1]

    def halt(self) -> None:
        self._orders.clear()
        self._link.exchange(self._stop)

    def close(self) -> None:
        self._link.close()

    def _order(self, command: bytes, values: bytes) -> None:
        """A camera may refuse a move during another. Then all is stopped, and ordered anew."""
        self._orders[command], link = command + values, self._link
        must_stop = False

        def talk() -> None:
            nonlocal must_stop
            if not must_stop:
                try:
                    return link.command(command + values)
                except Busy:
                    must_stop = True
            self._stop()
            for order in self._orders.values():
                link.command(order)
            return None

        link.exchange(talk)

    def _stop(self) -> None:
        """Sony's cameras refuse a stop while they go to a position: that command has to be cancelled."""
        for socket in visca.SOCKETS:
            self._link.cancel(socket)
        try:
            self._link.command(visca.DRIVE + self._speeds + visca.NEITHER_WAY)
        except Busy:
            self._link.check_awake()
            raise

    def _measure(self, inquiry: bytes, count: int, signed: bool) -> Numbers:
        """The last value again, three readings alike, or the middle of five that could be of one motion."""
        readings: list[Numbers] = []

        def talk() -> Numbers:
            while True:
                if not (reading := visca.from_digits(self._link.inquire(inquiry, 4 * count), signed)):
                    raise WireFault(f"its answer to {inquiry.hex(' ')} is not a position")
                readings.append(reading)
                if readings == [self._believed.get(inquiry)] or readings[-3:] == [reading] * 3:
                    self._believed[inquiry] = reading
                    return reading
                self._believed.pop(inquiry, None)
                if len(readings) >= 5 and all(map(_is_in_order, zip(*readings[-5:], strict=True))):
                    return readings[-3]

        return self._link.exchange(talk)


class ViscaZoomCamera(ViscaCamera):
    """Between two rows of the table, the magnification is taken to grow by equal factors."""

    def __init__(self, settings: ViscaSettings, rig: Rig, link: ViscaLink) -> None:
        super().__init__(settings, rig, link)
        self._table = ZoomTable(settings.zoom_positions)

    def start_zoom(self, zoom: float) -> None:
        self._order(visca.ZOOM_TO, visca.to_digits(self._table.position(zoom)))

    def zoom(self) -> float:
        return self._table.zoom(*self._measure(visca.ASK_ZOOM, 1, signed=False))

    def _stop(self) -> None:
        super()._stop()
        self._link.command(visca.ZOOM_STOP)


class ZoomTable:
    def __init__(self, points: tuple[tuple[float, int], ...]) -> None:
        zooms, self._positions = np.array(points).T
        self._logs = np.log(zooms)

    def position(self, zoom: float) -> int:
        return round(np.interp(math.log(zoom), self._logs, self._positions))

    def zoom(self, position: int) -> float:
        """Past the table lies the digital zoom, which must not pass for the table's end."""
        beyond = max(position - self._positions[-1], 0) / np.diff(self._positions[-2:])[0]
        log = np.interp(position, self._positions, self._logs) + min(beyond * np.diff(self._logs[-2:])[0], 5)
        return math.exp(log)


def open_visca(
    settings: ViscaSettings, rig: Rig, clock: Clock, connect: Callable[[], Port] | None = None
) -> Supervisor:
    link = open_link(settings, clock, connect or partial(open_port, settings))
    camera = (ViscaZoomCamera if rig.zoom else ViscaCamera)(settings, rig, link)
    pan, tilt = (
        Travel(axis.step_deg, -_MOST_STEPS * axis.step_deg, _MOST_STEPS * axis.step_deg)
        for axis in (rig.pan, rig.tilt)
    )
    return Supervisor(camera, settings, rig, clock, (pan, tilt))


def _is_in_order(values: Numbers) -> bool:
    return list(values) in (sorted(values), sorted(values, reverse=True))
