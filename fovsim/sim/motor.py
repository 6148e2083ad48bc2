"""One simulated joint over time."""

import math

from fovsim.head.axis import Axis

_RINGING_HZ = 12.0
_RINGING = math.radians(0.08)


class Motor:
    """Follows its axis's ramp, and then rings, ever less, until it has settled.

    The load follows the shaft only once the gear's `backlash`, in radians, has been taken up.
    """

    def __init__(self, axis: Axis, settle_seconds: float, backlash: float = 0.0) -> None:
        self.axis, self._settle_seconds, self._play = axis, settle_seconds, backlash / 2
        self._target = self._distance = self._load_at_start = 0.0
        self._start_time = self._arrival = self.settled_at = -math.inf

    def move(self, target: float, now: float, distance: float | None = None) -> None:
        """`distance` is for a joint that turns without end, and may take the other way round."""
        distance = target - self.position(now) if distance is None else distance
        if distance == 0 and now >= self._arrival:
            self._target = target
            return
        self._load_at_start = self._load(self._shaft(now))
        self._target, self._distance, self._start_time = target, distance, now
        self._arrival = now + self.axis.travel_time(distance)
        self.settled_at = self._arrival + self._settle_seconds

    def position(self, time: float) -> float:
        """What the controller reports: whole steps."""
        return self._target if time >= self._arrival else self.axis.quantise(self._shaft(time))

    def true_position(self, time: float) -> float:
        """Where the load points."""
        load = self._load(self._shaft(time))
        if not self._arrival <= time < self.settled_at:
            return load
        since = time - self._arrival
        amplitude = math.copysign(_RINGING, self._distance) * (1 - since / self._settle_seconds) ** 2
        return load + amplitude * math.sin(math.tau * _RINGING_HZ * since)

    def _shaft(self, time: float) -> float:
        if time >= self._arrival:
            return self._target
        return self._target - self._distance + self.axis.travelled(self._distance, time - self._start_time)

    def _load(self, shaft: float) -> float:
        return min(max(self._load_at_start, shaft - self._play), shaft + self._play)
