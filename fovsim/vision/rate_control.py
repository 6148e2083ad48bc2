"""Holds a frame rate by changing how many templates STC samples (Holzbach and Cheng, eq. 8)."""

import math

from fovsim.inputs.errors import InputError

MIN_TEMPLATES, MAX_TEMPLATES = 16, 20_000
MAX_STEP = 2.0  # one stalled frame must not throw the count away
JITTER_GAIN = 0.03


class RateControl:
    """n ← n·√(measured rate / desired rate): exact for quadratic cost, convergent for any nᵏ with 0 < k < 4.

    A step is at most a factor of two, and allows a little for uneven frame times. `reachable` is False while
    the rate calls for a count outside the limits.

    `STC(rate=...)` times only its own call. To hold the rate of a whole loop, give `update` the seconds that
    each frame took, without idle waiting, and then set the model's `templates` to this one's.
    """

    def __init__(self, rate: float, templates: int) -> None:
        if not 0 < rate < math.inf:
            raise InputError(f"rate must be a positive number of frames per second, not {rate}.")
        self.rate = rate
        self.reachable = True
        self._templates = float(templates)  # fractional, or small corrections would be rounded away
        self._jitter = 0.0

    @property
    def templates(self) -> int:
        return round(self._templates)

    def update(self, seconds: float) -> None:
        """Take in how long the last frame took."""
        lateness = max(seconds * self.rate, 1e-9)
        step = 1 / math.sqrt(lateness * math.exp(self._jitter))
        wanted = self._templates * min(max(step, 1 / MAX_STEP), MAX_STEP)
        self._templates = min(max(wanted, MIN_TEMPLATES), MAX_TEMPLATES)
        self.reachable = self._templates == wanted
        # Eq. 8 alone holds the geometric mean of frame times. When they jitter, as they do on a shared
        # core, their plain mean is longer by this share, and the rate would fall short.
        if 1 / MAX_STEP < step < MAX_STEP:
            self._jitter += JITTER_GAIN * (lateness - 1 - math.log(lateness) - self._jitter)
