"""Numbered marks for a plan or a picture, each moved aside until it hides no other."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fovsim.report.log import FixationEntry

HEIGHT = 26.0
"""Lengths are in a drawing's `unit`, which is about a pixel of a desktop's screen."""
_LETTER, _DOT, _LONGEST_TEXT = 10.0, 12.0, 24
_MOST_NUMBERED, _MOST_TELLING = 60, 200
_DULL = ("rejected", "seen in part", "seen before")
_RINGS = np.arange(1, 14)[:, None] * (HEIGHT + 4) * np.exp(2j * np.pi * np.arange(16) / 16)
_OFFSETS = np.column_stack([_RINGS.real.ravel(), _RINGS.imag.ravel()])


class Badge(NamedTuple):
    place: Sequence[float]
    text: str
    kind: str
    """A fixation's verdict, or "missed"."""
    link: str
    at: Sequence[float] | None = None
    """Where the text stands. Without it, there is only a dot at `place`."""

    @property
    def width(self) -> float:
        return max(HEIGHT, _LETTER * len(self.text) + 8)


def fixation_badge(entry: FixationEntry, place: Sequence[float], named: bool = False) -> Badge:
    text = f"{entry.number} {entry.label}" if named and entry.report is not None and entry.label else ""
    text = text if len(text) <= _LONGEST_TEXT else text[: _LONGEST_TEXT - 1] + "…"
    return Badge(place, text or str(entry.number), entry.verdict, f"fixation-{entry.number}")


def missed_badge(number: int, place: Sequence[float]) -> Badge:
    return Badge(place, f"M{number}", "missed", f"missed-{number}")


def spread(badges: list[Badge], box: Sequence[float], unit: float) -> list[Badge]:
    """Each takes the nearest free spot in (left, top, width, height). In a crowd, dull ones get none."""
    corner, size = np.reshape(box, (2, 2)) / unit
    wanted = [badge for badge in badges if badge.kind not in _DULL][:_MOST_TELLING]
    if len(badges) <= _MOST_NUMBERED:
        wanted += [badge for badge in badges if badge.kind in _DULL]
    centres = np.reshape([badge.place for badge in wanted], (-1, 2)) / unit
    halves = np.full_like(centres, _DOT / 2)
    spots = {}
    for badge, place in zip(wanted, centres, strict=True):
        half = np.array([badge.width, HEIGHT]) / 2
        tried = place + _OFFSETS + np.sign(_OFFSETS.round(3)) * (half - HEIGHT / 2)
        is_free = (np.abs(tried[:, None] - centres) >= half + halves + 1).any(2).all(1)
        is_free &= ((tried - half >= corner) & (tried + half <= corner + size)).all(1)
        if is_free.any():
            outwards = np.linalg.norm(tried - corner - size / 2, axis=1)  # walls and signs lie that way
            spot = tried[is_free][(np.linalg.norm(_OFFSETS, axis=1) + 0.1 * outwards)[is_free].argmin()]
            centres, halves = np.vstack([centres, spot]), np.vstack([halves, half])
            spots[badge.link] = (spot * unit).tolist()
    return [badge._replace(at=spots.get(badge.link)) for badge in badges]
