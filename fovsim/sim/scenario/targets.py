"""The signs that a scenario asks for: what they look like, and where they hang or are."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, model_validator

from fovsim.inputs.settings import Settings
from fovsim.sim.models.files import printable
from fovsim.sim.scenario.fields import (
    Coordinate,
    Count,
    File,
    Fractions,
    Label,
    Samples,
    as_label,
    locate,
    range_of,
)

MAX_TARGETS = 100
_Side = Annotated[float, Field(ge=0.01, le=10)]
_Pixel = tuple[float, float]
_Distances: Any = range_of(float, 0.5, 100)
_Heights: Any = range_of(float, 0, 30)
_Slants: Any = range_of(float, 0, 80)


class Place(Settings):
    """Where a picture shows a sign, in pixels of the upright picture; or where one is to hang."""

    box: tuple[float, float, float, float] | None = None
    """Left, top, right and bottom."""
    corners: tuple[_Pixel, _Pixel, _Pixel, _Pixel] | None = None
    position: tuple[Coordinate, Coordinate, Coordinate] | None = None
    """Of the sign's centre."""
    pixel: _Pixel | None = None
    """Of the sign's centre, in a panorama."""
    yaw_deg: float | None = Field(default=None, ge=-360, le=360)
    """The way that it faces: 0 is +x, and 90 is +y."""
    from_ceiling: bool | None = None

    @property
    def is_pictured(self) -> bool:
        return bool(self.box or self.corners)

    @property
    def outline(self) -> np.ndarray:
        """(4, 2), clockwise from the top left, in whatever order the corners were given."""
        if self.box:
            return np.take(self.box, [[0, 1], [2, 1], [2, 3], [0, 3]])
        corners = np.array(self.corners)
        x, y = (corners - corners.mean(0)).T
        return corners[np.arctan2(y, x).argsort()]

    @model_validator(mode="before")
    @classmethod
    def _from_a_bare_position(cls, values: Any) -> Any:
        if isinstance(values, int | float):
            raise ValueError("places is a list of places, so one position is [[x, y, z]]")
        if isinstance(values, list | tuple) and len(values) != 3:
            raise ValueError("a position is [x, y, z] in metres, with z the height of the sign's centre")
        return {"position": values} if isinstance(values, list | tuple) else values

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if sum(map(bool, (self.box, self.corners, self.position, self.pixel))) != 1:
            raise ValueError(
                "give either 'box' or 'corners' of a picture, or a 'position' or 'pixel' to hang at"
            )
        if not self.position and (self.yaw_deg is not None or self.from_ceiling):
            raise ValueError("yaw_deg and from_ceiling go with a 'position'")
        if not self.is_pictured:
            return self
        if self.box and not (self.box[0] < self.box[2] and self.box[1] < self.box[3]):
            raise ValueError("a box is [left, top, right, bottom], not a corner with a width and a height")
        if np.ptp(self.outline, axis=0).max() <= 1:
            raise ValueError("it is no more than a pixel across. Give pixels, not shares of the picture")
        sides = np.roll(self.outline, -1, 0) - self.outline
        if (np.linalg.det(np.stack([sides, np.roll(sides, -1, 0)], 1)) <= 0).any():
            raise ValueError("the corners must make a convex shape with four sides")
        return self


class Target(Settings):
    """One kind of sign."""

    label: Label | None = None
    image: File | None = None
    sample: Samples | None = None
    size: Annotated[
        tuple[_Side, _Side | None],
        BeforeValidator(lambda s: s if isinstance(s, list | tuple) else (s, None)),
    ] = (0.2, None)
    """Width and height; or the longer side alone, which keeps the picture's shape."""
    count: Count = 4
    placement: Literal["sides", "anywhere", "ceiling"] = "sides"
    distance: _Distances | None = None
    """From the head's pivot."""
    height: _Heights | None = None
    """Of its centre, above the robot's floor."""
    slant_deg: _Slants | None = None
    """How far it is turned from facing the head, as seen from above."""
    hidden: Fractions | None = None
    """The share of each sign that something stands in front of."""
    places: Annotated[tuple[Place, ...], Field(max_length=1000)] | None = None

    @property
    def samples(self) -> tuple[Path, ...]:
        """The pictures that the agent is given. One that states its places may leave them to `--target`."""
        given = self.sample or self.image
        return (given,) if isinstance(given, Path) else given or ()

    @property
    def poster(self) -> Path:
        """The picture that a room hangs."""
        return self.image or self.samples[0]

    @property
    def is_steered(self) -> bool:
        """Whether it says more of where it hangs than `sides` or `anywhere`."""
        ranges = self.distance, self.height, self.slant_deg
        return any(ranges) or self.places is not None or self.placement == "ceiling"

    @property
    def name(self) -> str:
        """The label in force."""
        return self.label or default_label(self.samples[0])

    @model_validator(mode="before")
    @classmethod
    def _name_after_a_folder(cls, values: Any) -> Any:
        sample = values.get("sample") if isinstance(values, Mapping) else None
        if (
            isinstance(sample, str | Path)
            and values.get("label") is None
            and (path := locate(sample)).is_dir()
        ):
            return {**values, "label": default_label(path)}
        return values

    @model_validator(mode="after")
    def _check_picture(self) -> Self:
        if not self.samples and (
            self.label is None or self.places is None or not all(place.is_pictured for place in self.places)
        ):
            raise ValueError("give 'image', the poster to hang, or 'sample', a picture of the sign")
        return self


def default_label(path: Path) -> str:
    """A file's stem, or a folder's name."""
    return as_label(printable(path.name if path.is_dir() else path.stem))


def check_labels(targets: Iterable[Target]) -> None:
    """Two signs share a label only if someone says so."""
    first: dict[str, Target] = {}
    for target in targets:
        other = first.setdefault(target.name, target)
        if other.samples != target.samples and not (other.label and target.label):
            raise ValueError(
                f"targets: two different signs would both be labelled '{target.name}'. Give each a label"
            )
