"""Which axes have lost steps. The unit says so only once, so the news must outlive connection and process."""

import logging
import os
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from platformdirs import user_state_path

from hw_bridge.ptu.joint import NAMES

_BANNER = b"Initializing"
_NEWS = re.compile(rb"![PT]|\*|" + _BANNER)


class LostSteps:
    """A set of the letters "P" and "T". In `folder`, each is an empty file, which nothing can damage."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder
        self.axes = {letter for letter, name in NAMES.items() if folder and os.path.lexists(folder / name)}

    @classmethod
    def of_port(cls, port: str) -> "LostSteps":
        name = os.path.realpath(port) if port.startswith("/") else port.lower()
        return cls(user_state_path("fovsim") / "lost-steps-1" / quote(name, safe="")[-200:])

    def add(self, axes: Iterable[str]) -> None:
        self._become(self.axes.union(axes))

    def discard(self, axes: Iterable[str]) -> None:
        self._become(self.axes.difference(axes))

    def _become(self, axes: set[str]) -> None:
        changed, self.axes = axes ^ self.axes, axes
        if not self._folder:
            return
        try:
            for letter in changed:
                if letter in axes:
                    self._folder.mkdir(parents=True, exist_ok=True)
                    (self._folder / NAMES[letter]).touch()
                else:
                    (self._folder / NAMES[letter]).unlink(missing_ok=True)
        except OSError as error:
            logging.getLogger("fovsim").warning(
                "Cannot keep the note of lost steps in %s: %s.", self._folder, error.strerror
            )


class EndStops:
    """Hears every byte from the unit, and tells a calibration's `!P` and `!T` from those of lost steps.

    Each counts as a loss at once. A calibration begins with `R` or the banner, ends with `*`, and has found
    the axes that touched both of their ends in between. The banner alone proves nothing: over TCP it
    opens every connection.
    """

    def __init__(self, lost: LostSteps) -> None:
        self._lost, self._tail = lost, b""
        self._touches: Counter[str] | None = None
        self.calibrated: set[str] = set()
        """By the latest calibration."""

    @property
    def may_be_calibrating(self) -> bool:
        return self._touches is not None

    def expect_calibration(self) -> None:
        self._touches, self.calibrated = Counter(), set()

    def hear(self, data: bytes) -> None:
        text = self._tail + data
        for news in (match[0] for match in _NEWS.finditer(text) if match.end() > len(self._tail)):
            if news == _BANNER:
                self.expect_calibration()
            elif news != b"*":
                self._lost.add(letter := news[1:].decode())
                if self._touches is not None:
                    self._touches[letter] += 1
            elif self._touches is not None:
                self.calibrated = {letter for letter, count in self._touches.items() if count >= 2}
                self._lost.discard(self.calibrated)
                self._touches = None
        self._tail = text[-len(_BANNER) :]
