"""What images have for and against being the sample's sign, and the verdict on that."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fovsim.vision.appearance.template import Template

FOUND_INLIERS = 10
# The share that must agree: of a flat sign, and of a picture or packet, which has far more to agree in.
_ENOUGH = (0.55, 0.49)
_ENOUGH_WITHOUT_FEATURES = 0.68
_MOST_CLUTTER = 0.42  # unexplained edges over the sample's own, or a figure would be found in a larger sign
_LEAST_LEGIBLE = 0.3
_TELLING_CELLS = 10


class Objection(NamedTuple):
    strength: float
    """It stands from 1."""
    reason: str = ""
    point: np.ndarray | None = None
    """Where, in the sample's pixels."""


NO_OBJECTION = Objection(0.0)


def strongest(*objections: Objection) -> Objection:
    return max(objections, key=lambda objection: objection.strength)


@dataclass(frozen=True, eq=False)
class Evidence:
    """The arrays have a value from 0 to 1 for each of the template's cells."""

    template: Template
    in_view: np.ndarray
    legible: np.ndarray
    """In view, and sharp enough to show the sample's print."""
    agreed: np.ndarray
    differed: np.ndarray
    """Not under anything, and not agreeing."""
    clear: np.ndarray
    """In view, and with nothing over or beside it."""
    objection: Objection = NO_OBJECTION
    strict_objection: Objection = NO_OBJECTION
    """What it would be if the sign were known to be a copy of the sample's own artwork."""
    closely_fitting: int = 0
    loosely_fitting: int = 0
    """The intricate cells that fit as on a copy, and those that fit only roughly."""
    colour: float = 0.0
    """The share of its colours that are others."""
    clutter: float = 0.0
    features: int = 0
    """How many vouch for the pose."""

    @classmethod
    def none(cls, template: Template) -> "Evidence":
        return cls(template, *[np.zeros_like(template.weight)] * 5)

    def plus(self, other: "Evidence") -> "Evidence":
        """Of two looks at one sign."""
        cells = {
            name: np.maximum(getattr(self, name), getattr(other, name))
            for name in ("in_view", "legible", "agreed", "differed", "clear")
        }
        strict = strongest(self.strict_objection, other.strict_objection)
        both = Evidence(
            self.template,
            **cells,
            objection=strongest(self.objection, other.objection),
            strict_objection=strict,
            closely_fitting=self.closely_fitting + other.closely_fitting,
            loosely_fitting=self.loosely_fitting + other.loosely_fitting,
            colour=max(self.colour, other.colour),
            clutter=max(self.clutter, other.clutter),
            features=max(self.features, other.features),
        )
        return replace(both, objection=strongest(both.objection, strict)) if both.is_same_artwork else both

    @property
    def is_same_artwork(self) -> bool:
        return self.closely_fitting > max(_TELLING_CELLS, 2 * self.loosely_fitting)

    def objecting(self, objection: Objection = NO_OBJECTION) -> "Evidence":
        """With this objection in place of all its own."""
        return replace(self, objection=objection, strict_objection=NO_OBJECTION, colour=0.0, clutter=0.0)

    @cached_property
    def agreement(self) -> float:
        """The share of the whole sign that agrees, with its middle counting most."""
        weight = self.template.central_weight
        return float((self.agreed * weight).sum() / weight.sum())

    @cached_property
    def accord(self) -> float:
        """The share of what is in view that agrees."""
        return self.share_of(self.agreed) / (self.share_of(self.in_view) + 1e-6)

    @cached_property
    def visible(self) -> float:
        return round(self.share_of(np.minimum(np.maximum(self.agreed, self.clear), self.legible)), 3)

    @property
    def fit(self) -> float:
        """From 0 to 1, for choosing between poses or samples."""
        return (self.accord + self.agreement) / 2 / (1 + 0.3 * min(self.objection.strength, 3))

    @property
    def contradicted(self) -> bool:
        return self.objection.strength >= 1

    @property
    def confirmed(self) -> bool:
        return not self.contradicted and self._shortfall is None

    @property
    def reason(self) -> str:
        if self.contradicted and self.accord >= 0.4:
            return self.objection.reason
        return self._shortfall or f"{self.visible:.0%} of the sign was seen, and nothing in it differs"

    def share_of(self, cells: np.ndarray) -> float:
        return float((cells * self.template.weight).sum() / self.template.weight.sum())

    @cached_property
    def _shortfall(self) -> str | None:
        enough = float(np.interp(self.template.pictorial, (0, 1), _ENOUGH))
        agreement = self.agreement - 1.3 * self.colour * self.template.pictorial
        if self.features < FOUND_INLIERS:  # the sides count too, or any bar would pass for a 1
            agreement, enough = min(agreement, self.share_of(self.agreed)), _ENOUGH_WITHOUT_FEATURES
        if agreement < enough:
            if (in_view := self.share_of(self.in_view)) < 0.7 and self.accord > 0.7:
                return f"only {in_view:.0%} of the sign is in view"
            return f"only {self.share_of(self.agreed):.0%} of the sign agrees with the sample"
        if self.visible < _LEAST_LEGIBLE:
            return "it is too small or blurred to compare"
        if self.clutter > _MOST_CLUTTER + 0.03 * self.features * (1 + 2 * self.template.pictorial):
            return "it has many lines that the sample lacks"
        return None
