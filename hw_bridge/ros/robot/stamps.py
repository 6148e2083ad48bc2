"""Dates a publisher's messages on our clock, whichever clock stamps them.

A message cannot arrive before it was made. So the least `arrival − stamp` is the offset between the clocks,
plus the link's shortest delay, and a late message is dated by its stamp and not by its arrival.
"""

import math
from collections import deque

_DRIFT = 1e-3
"""How much slower than ours the robot's clock may run. NTP slews a clock by up to half of this."""
_SIMULATOR_DRIFT = 0.95
_SET_BACK_SECONDS = 1.0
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
        self._behind: list[tuple[int, float]] = []
        """The stamps and arrivals of an unbroken, rising run of messages older than the newest."""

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
        else:
            return None
        self.newest, self._advanced_at = stamp, arrival
        self._seen.append(stamp)
        self._behind.clear()
        return stamp / 1e9 + self.offset

    def _was_set_back(self, stamp: int, arrival: float) -> bool:
        """Stragglers come between newer messages, and repeats have been seen. A clock's new stamps go on."""
        if stamp in self._seen:
            return False
        if self._behind and stamp <= self._behind[-1][0]:
            if (self._behind[-1][0] - stamp) / 1e9 < _SET_BACK_SECONDS:
                return False
            self._behind.clear()
        self._behind.append((stamp, arrival))
        return len(self._behind) > 2 and arrival - self._behind[0][1] >= _SET_BACK_SECONDS
