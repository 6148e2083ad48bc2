"""A scenario's `world`: what stands in the place of a generated room."""

import math
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from fovsim.head import Rig
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import upright_size
from fovsim.inputs.settings import Settings
from fovsim.sim.models.mesh_files import MESH_SUFFIXES
from fovsim.sim.pictures.picture import Panorama, Photograph, Picture
from fovsim.sim.scenario.fields import File
from fovsim.sim.scenario.targets import Target

PHOTO_FOV_DEG = 65.0
PICTURE_DISTANCE = 3.0
_SIDES = range(32, 32_001)  # OpenCV resamples nothing larger


class WorldSource(Settings):
    mesh: File | None = None
    photo: File | None = None
    panorama: File | None = None
    fov_deg: float | None = Field(default=None, ge=5, le=140)
    """Across a photograph's longer side."""
    distance: float | None = Field(default=None, ge=2, le=30)
    """At which the picture stands."""
    scale: float | None = Field(default=None, ge=1e-4, le=1000)
    up: Literal["y", "z"] | None = None
    """The axis of the mesh's file that points up."""
    own_light: bool | None = None
    """Whether the mesh's colours show the light, as a scan's do. None judges by the mesh."""

    def hangs(self, target: Target) -> bool:
        """Whether the sign is to be put into this world, and is not in its picture already."""
        if target.places:
            return not all(place.is_pictured for place in target.places)
        return target.places is None and bool(self.mesh or target.image)

    def picture(self, pivot_height: float) -> Picture:
        path = self.photo or self.panorama
        assert path is not None
        place = path, *upright_size(path), self.distance or PICTURE_DISTANCE, pivot_height
        return (
            Photograph(*place, math.radians(self.fov_deg or PHOTO_FOV_DEG))
            if self.photo
            else Panorama(*place)
        )

    def confine(self, rig: Rig) -> Rig:
        """Before a photograph, the head has no base, and its telephoto reaches just as far as the edges."""
        if not self.photo:
            return rig
        picture = self.picture(rig.height)
        rim = np.array([(x, y) for x in (0, 0.5, 1) for y in (0, 0.5, 1)]) * picture.size - 0.5
        free = _with_limits(rig, np.full(2, -89.0), np.full(2, 89.0))
        aims = np.degrees([free.aim(point)[:2] for point in picture.point_at(rim)])
        steps = np.array([rig.pan.step_deg, rig.tilt.step_deg])
        return _with_limits(rig, (aims.min(0) - steps).clip(-89, 0), (aims.max(0) + steps).clip(0, 89))

    def check_target(self, target: Target, field: str) -> None:
        """For a picture."""
        if target.image and (self.photo or (target.places and not self.hangs(target))):
            reason = "none hangs in a photograph" if self.photo else "its places are in the picture already"
            raise ValueError(f"{field}.image is a poster to hang, and {reason}. Give it as 'sample'")
        if self.photo and self.hangs(target):
            raise ValueError(f"{field}.places: nothing hangs in a photograph. Give a 'box' or 'corners'")
        size = np.array(self.picture(0).size)
        for index, place in enumerate(target.places or ()):
            if place.position:
                continue
            middle = np.array(place.pixel or place.outline.mean(0))
            if (middle < 0).any() or (middle > size).any():
                raise ValueError(
                    f"{field}.places.{index} lies outside the upright picture's {size[0]} × {size[1]} px"
                )
            if self.panorama and place.is_pictured and np.ptp(place.outline[:, 0]) > size[0] / 4:
                raise ValueError(
                    f"{field}.places.{index} is over 90° wide. For a sign across the panorama's seam, let x "
                    f"run on past {size[0]}"
                )

    @model_validator(mode="before")
    @classmethod
    def _refuse_a_bare_path(cls, values: Any) -> Any:
        if isinstance(values, str | Path):
            raise ValueError("say what the file is: {mesh: FILE}, {panorama: FILE} or {photo: FILE}")
        return values

    @model_validator(mode="after")
    def _check_source(self) -> Self:
        if sum(map(bool, (self.mesh, self.photo, self.panorama))) != 1:
            raise ValueError("give either 'photo' or 'panorama' or 'mesh'")
        for key in ("fov_deg", "distance") if self.mesh else ("scale", "up", "own_light"):
            if getattr(self, key) is not None:
                raise ValueError(f"{key} is for {'a picture' if self.mesh else 'a mesh'}. Remove it")
        if self.mesh:
            return self
        if self.panorama and self.fov_deg:
            raise ValueError("a panorama is 360° across. Remove fov_deg")
        try:
            picture = self.picture(0)
        except InputError as error:
            raise ValueError(str(error)) from None
        shape = f"{picture.path} is {picture.width} × {picture.height} px"
        if not all(side in _SIDES for side in picture.size):
            raise ValueError(f"{shape}, and each side must be {_SIDES[0]} to {_SIDES[-1]:,}. Scale it")
        if self.panorama and not _is_panoramic(picture.size):
            raise ValueError(
                f"{shape}, and a panorama is twice as wide as high. Pad it, or give it as 'photo'"
            )
        return self


def world_of(path: Path) -> dict[str, Any]:
    """The `world` that a file's suffix, or a picture's shape, suggests."""
    if path.suffix.lower() in MESH_SUFFIXES:
        return {"mesh": path}
    return {"panorama" if _is_panoramic(upright_size(path)) else "photo": path}


def _is_panoramic(size: tuple[int, int]) -> bool:
    return abs(size[0] - 2 * size[1]) <= 1


def _with_limits(rig: Rig, lowest: np.ndarray, highest: np.ndarray) -> Rig:
    axes = {
        name: getattr(rig, name).model_copy(update={"min_deg": low, "max_deg": high})
        for name, low, high in zip(
            ("pan", "tilt"), lowest.round(3).tolist(), highest.round(3).tolist(), strict=True
        )
    }
    return rig.model_copy(update={**axes, "base": None})
