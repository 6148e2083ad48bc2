"""The scenario's `signs`, `snapshot` and `camera`. `docs/effects.md` describes every field."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from pydantic import Field, model_validator

from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.fields import Factors, Fractions, Images, range_of

_Gammas: Any = range_of(float, 1, 3)
_Sharpenings: Any = range_of(float, 0, 4)
_Qualities: Any = range_of(int, 1, 100)
_Blurs: Any = range_of(float, 0, 0.5)
_Widths: Any = range_of(int, 48, 2000)
_Places: Any = range_of(int, 1, 12)
_Slants: Any = range_of(float, 0, 60)
_Margins: Any = range_of(float, -0.2, 1)


class Sometimes(Settings):
    """An effect that some signs have. A bare range is its strength on all of them."""

    strength: Fractions
    share: float = Field(default=1, ge=0, le=1)

    def draw(self, rng: np.random.Generator) -> float:
        strength = rng.uniform(*self.strength)
        return strength if rng.random() < self.share else 0.0

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_range(cls, values: Any) -> Any:
        return values if isinstance(values, Mapping | cls) else {"strength": values}


_NEVER = Sometimes(strength=0)


class Condition(Settings):
    """How a sign differs from its picture."""

    light: Factors = 1
    cast: float = Field(default=0, ge=0, le=0.5)
    inks: float = Field(default=0, ge=0, le=0.5)
    shadow: Sometimes = _NEVER
    glare: Sometimes = _NEVER
    glow: Sometimes = _NEVER
    dirt: Sometimes = _NEVER
    fading: Sometimes = _NEVER


class Board(Settings):
    """Behind a sign, with room for `places` of its size in a row. Some of the others show `images`."""

    places: _Places = (1, 6)
    images: Images | None = None
    share: float = Field(default=1, ge=0, le=1)


class Signs(Condition):
    board: Board | None = None


class Snapshot(Condition):
    """The agent's samples become phone pictures of signs in this condition."""

    light: Factors = (0.6, 1.05)
    cast: float = Field(default=0.1, ge=0, le=0.5)
    width: _Widths = (200, 700)
    slant_deg: _Slants = (5, 27)
    margin: _Margins = (0.02, 0.2)
    seed: int | None = Field(default=None, ge=0, lt=2**63)
    """In the place of the room's."""


class Processing(Settings):
    """What each camera does to its pictures."""

    gamma: _Gammas = 2.2
    auto_exposure: Fractions = 0
    white_balance: float = Field(default=0, ge=0, le=0.5)
    blur_deg: _Blurs = 0
    sharpening: _Sharpenings = 0
    jpeg_quality: _Qualities | None = None
    smooth_edges: bool = False
