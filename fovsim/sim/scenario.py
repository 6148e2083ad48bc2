"""The scenario schema. `docs/scenarios.md` describes every field."""

import glob
import logging
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from fovsim.head.camera import Vector
from fovsim.head.rig import RigSetting
from fovsim.inputs.images import IMAGE_SUFFIXES, list_images
from fovsim.inputs.yaml_files import FileText, Settings, stated_path
from fovsim.sim.locations import ASSETS

SCENARIO_VERSION = 1
_SHIPPED = "fovsim:"


def _locate(text: Any) -> Path:
    if not isinstance(text, str | Path):
        raise ValueError(f"expected a path, not {text!r}")
    return ASSETS / text.removeprefix(_SHIPPED) if str(text).startswith(_SHIPPED) else stated_path(text)  # type: ignore[union-attr]


def _missing(text: Any, what: str) -> ValueError:
    base = f" Paths are relative to {text.file}." if isinstance(text, FileText) else ""
    return ValueError(f"{_locate(text)} {what}.{base}")


def _existing_file(text: Any) -> Path:
    if not _locate(text).is_file():
        raise _missing(text, "is not a file")
    return _locate(text)


def _image_files(entries: Any) -> list[Path]:
    """A file, a folder, a pattern with `*`, or a list of those."""
    found: list[Path] = []
    for entry in entries if isinstance(entries, list | tuple) else [entries]:
        path = _locate(entry)
        if path.is_file():
            images = [path]
        elif path.is_dir():
            images, others = list_images(path)
            if others:
                names = ", ".join(other.name for other in others[:5])
                logging.getLogger("fovsim").warning(
                    "%s: passed over %d non-images: %s", path, len(others), names
                )
        else:
            pattern = glob.escape(path.name).replace("[*]", "*")
            images = sorted(
                file for file in path.parent.glob(pattern) if file.suffix.lower() in IMAGE_SUFFIXES
            )
        if not images:
            raise _missing(entry, "holds no images" if path.is_dir() else "does not exist")
        found += images
    return found


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("a range is [least, most]")
    return bounds


def _one_or_two(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def _range(kind: type, least: float, most: float) -> Any:
    """One value, or [least, most] for the seed to draw from."""
    bound: Any = Annotated[kind, Field(ge=least, le=most)]
    return Annotated[tuple[bound, bound], BeforeValidator(_one_or_two), AfterValidator(_ordered)]


def _by_default(as_written: object) -> Any:
    """A default in the form that a file would give, which validation then converts."""
    return Field(default=as_written)


File = Annotated[Path, BeforeValidator(_existing_file)]
Images = Annotated[tuple[Path, ...], BeforeValidator(_image_files), Field(min_length=1)]
Length = Annotated[float, Field(ge=0.01, le=3)]
Extent = Annotated[float, Field(ge=2, le=30)]
Count: Any = _range(int, 0, 1000)
Lengths: Any = _range(float, 0.01, 3)
Factors: Any = _range(float, 0.01, 10)
Fractions: Any = _range(float, 0, 1)


class Room(Settings):
    size: tuple[Extent, Extent, Extent] = (6.4, 6.2, 2.8)
    walls: Images = _by_default("fovsim:surfaces/wall_*")
    floor: Images = _by_default("fovsim:surfaces/floor_*")
    ceiling: Images = _by_default("fovsim:surfaces/ceiling_*")
    doors: Count = (1, 2)
    windows: Count = (1, 2)
    fixtures: Count = (4, 6)
    furniture: Count = (9, 12)
    tables: Count = (1, 2)
    clutter: Count = (30, 40)


class Light(Settings):
    lamps: Count = (2, 4)
    brightness: Factors = (0.85, 1.1)
    unevenness: Fractions = (0.5, 0.8)
    tint: float = Field(default=0.05, ge=0, le=0.5)


class Sensor(Settings):
    shutter_seconds: float = Field(default=0.008, ge=1e-5, le=1)
    gain: float = Field(default=1, ge=0.01, le=100)
    shot_noise: float = Field(default=3, ge=0, le=100)
    read_noise: float = Field(default=1, ge=0, le=100)


class Target(Settings):
    image: File
    sample: File | None = None
    size: Annotated[
        tuple[Length, Length | None],
        BeforeValidator(lambda s: s if isinstance(s, list | tuple) else (s, None)),
    ] = (0.2, None)
    """Width and height; or the longer side alone, which keeps the picture's shape."""
    count: Count = 4
    placement: Literal["sides", "anywhere"] = "sides"


class LookAlikes(Settings):
    images: Images
    count: Count = 4


class Distractors(Settings):
    images: Images = _by_default("fovsim:posters")
    count: Count = (36, 44)
    longer_side: Lengths = (0.2, 0.45)


class UserObject(Settings):
    urdf: File | None = None
    mesh: File | None = None
    position: Vector
    rotation_deg: Vector = (0, 0, 0)
    scale: float = Field(default=1, ge=1e-4, le=1000)
    label: str | None = Field(default=None, coerce_numbers_to_str=True)
    support: Literal["stand", "drop", "fixed"] = "stand"

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if (self.urdf is None) == (self.mesh is None):
            raise ValueError("give either 'urdf' or 'mesh'")
        return self


class Scenario(Settings):
    version: Literal[1] = 1
    name: str = Field(default="scenario", coerce_numbers_to_str=True)
    room: Room = Field(default_factory=Room)
    light: Light = Light()
    target: Target | None = None
    look_alikes: LookAlikes | None = None
    distractors: Distractors = Field(default_factory=Distractors)
    objects: tuple[UserObject, ...] = Field(default=(), max_length=1000)
    rig: RigSetting = _by_default({})
    sensor: Sensor = Sensor()

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        depth, width, height = self.room.size
        if self.rig.height > height - 0.2:
            raise ValueError("rig.height must be at least 0.2 m below the ceiling (room.size)")
        if self.sensor.shutter_seconds > 1 / self.rig.frame_rate:
            raise ValueError("sensor.shutter_seconds is longer than one frame at rig.frame_rate")
        if self.look_alikes and not self.target:
            raise ValueError("look_alikes need a target to look like")
        for index, (x, y, z) in enumerate(item.position for item in self.objects):
            if abs(x) > depth / 2 or abs(y) > width / 2 or not 0 <= z <= height:
                bounds = f"x within ±{depth / 2:g}, y within ±{width / 2:g}, z from 0 to {height:g}"
                raise ValueError(f"objects.{index}.position is outside the room. Use metres: {bounds}")
        return self
