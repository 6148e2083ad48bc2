"""Dates a publisher's messages on our clock, whichever clock stamps them.

A message cannot arrive before it was made. So the least `arrival − stamp` is the offset between the clocks,
plus the link's shortest delay, and a late message is dated by its stamp and not by its arrival.
"""

import math
from bisect import bisect_left
from collections import deque

import numpy as np

_DRIFT = 1e-3
"""How much slower than ours the robot's clock may run. NTP slews a clock by up to half of this."""
_SIMULATOR_DRIFT = 0.95
_SET_BACK_SECONDS, _SET_BACK_MESSAGES = 1.0, 6
"""How long older stamps must go on rising before they are believed."""
_REMEMBERED = 4096


class Stamps:
    def __init__(self, is_simulated: bool = False) -> None:
        self.offset = math.inf
        """Seconds to add to a stamp."""
        self.newest = 0
        """Nanoseconds. It stays 0 for a publisher that does not stamp."""
        self.heard_at = -math.inf
        self._drift = _SIMULATOR_DRIFT if is_simulated else _DRIFT
        self._advanced_at = -math.inf
        self._seen: deque[int] = deque(maxlen=_REMEMBERED)
        self._dates: deque[float] = deque(maxlen=_REMEMBERED)
        self._behind: list[tuple[int, float]] = []
        """The stamps and arrivals of a rising run since the newest, which only a jump explains."""

    def date(self, stamp: int, arrival: float) -> float | None:
        """When the message was made, at the latest. None for one that is repeated or has been overtaken."""
        self.heard_at = arrival
        if not stamp:
            return None if self.newest else arrival
        if stamp > self.newest:
            drifted = self.offset + self._drift * (arrival - self._advanced_at)
            self.offset = min(drifted, arrival - stamp / 1e9)
        elif self._was_set_back(stamp, arrival):
            self.offset = min(came - stamped / 1e9 for stamped, came in self._behind)
            self._seen.clear()
            self._dates.clear()
        else:
            return None
        self.newest, self._advanced_at = stamp, arrival
        self._seen.append(stamp)
        self._dates.append(stamp / 1e9 + self.offset)
        self._behind.clear()
        return self._dates[-1]

    def _was_set_back(self, stamp: int, arrival: float) -> bool:
        if self._is_repeat_or_straggler(stamp):
            return False
        if self._behind and stamp <= self._behind[-1][0]:
            self._behind.clear()
        self._behind.append((stamp, arrival))
        return len(self._behind) >= _SET_BACK_MESSAGES and arrival - self._behind[0][1] >= _SET_BACK_SECONDS

    def _is_repeat_or_straggler(self, stamp: int) -> bool:
        """A straggler belongs in a hole among those that overtook it."""
        place = bisect_left(self._seen, stamp)
        if self._seen[place] == stamp or place == 0:
            return self._seen[place] == stamp
        gaps = np.diff(self._dates)
        return bool(gaps[place - 1] > 1.5 * np.quantile(gaps, 0.25))
