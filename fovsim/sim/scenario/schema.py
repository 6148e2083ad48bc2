"""The scenario schema. `docs/scenarios.md` describes every field."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from fovsim.head import Rig
from fovsim.head.camera import Vector
from fovsim.head.rig_file import RigSetting
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.fields import (
    Count,
    Distances,
    Extent,
    Factors,
    File,
    Fractions,
    Images,
    Lengths,
    ModelNames,
    Name,
    by_default,
)
from fovsim.sim.scenario.randomisation import Randomisation
from fovsim.sim.scenario.targets import MAX_TARGETS, Target, check_labels
from fovsim.sim.scenario.worlds import WorldSource

SCENARIO_VERSION = 1


class Room(Settings):
    size: tuple[Extent, Extent, Extent] = (6.4, 6.2, 2.8)
    walls: Images = by_default("fovsim:surfaces/wall_*")
    floor: Images = by_default("fovsim:surfaces/floor_*")
    ceiling: Images = by_default("fovsim:surfaces/ceiling_*")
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


class LookAlikes(Settings):
    images: Images
    count: Count = 4


class Distractors(Settings):
    images: Images = by_default("fovsim:posters")
    count: Count = (36, 44)
    longer_side: Lengths = (0.2, 0.45)


class UserObject(Settings):
    urdf: File | None = None
    mesh: File | None = None
    position: Vector
    rotation_deg: Vector = (0, 0, 0)
    scale: float = Field(default=1, ge=1e-4, le=1000)
    label: Name | None = None
    support: Literal["stand", "drop", "fixed"] = "stand"

    @model_validator(mode="after")
    def _check_one_source(self) -> Self:
        if (self.urdf is None) == (self.mesh is None):
            raise ValueError("give either 'urdf' or 'mesh'")
        return self


class Exhibits(Settings):
    """Objects to name, which each seed stands on the furniture where the head can see them."""

    classes: ModelNames = by_default("object")
    count: Count = 12
    strangers: ModelNames = by_default("stranger")
    stranger_count: Count = 4
    distance: Distances = (1.0, 3.0)
    tumbled: float = Field(default=0.4, ge=0, le=1)
    """The share that is dropped in a random attitude, and lies as it lands."""
    paired: float = Field(default=0.3, ge=0, le=1)
    """The share that is put right beside the one before."""
    copies: bool = False
    """Also deal out copies of the labelled `objects`, as training does."""

    @model_validator(mode="after")
    def _check_strangers(self) -> Self:
        if both := sorted(set(self.classes) & set(self.strangers)):
            raise ValueError(f"{', '.join(both)} cannot be in both classes and strangers")
        return self


class Scenario(Settings):
    version: Literal[1] = 1
    name: Name = "scenario"
    world: WorldSource | None = None
    room: Room = Field(default_factory=Room)
    light: Light = Light()
    target: Target | None = None
    targets: Annotated[tuple[Target, ...], Field(max_length=MAX_TARGETS)] | None = None
    look_alikes: LookAlikes | None = None
    distractors: Distractors = Field(default_factory=Distractors)
    objects: tuple[UserObject, ...] = Field(default=(), max_length=1000)
    exhibits: Exhibits | None = None
    rig: RigSetting = by_default({})
    sensor: Sensor = Sensor()
    randomise: Randomisation = Randomisation()

    @property
    def all_targets(self) -> tuple[Target, ...]:
        """From `target` or `targets`."""
        return (self.target,) if self.target else self.targets or ()

    @property
    def knows_targets(self) -> bool:
        """False for a picture in which no target states its places."""
        return self.world is None or any(target.places is not None for target in self.all_targets)

    @property
    def samples(self) -> dict[str, list[Path]]:
        """The pictures that the agent is given, by label."""
        samples: dict[str, list[Path]] = {}
        for target in self.all_targets:
            samples[target.name] = list(dict.fromkeys([*samples.get(target.name, ()), *target.samples]))
        if lacking := [label for label, files in samples.items() if not files]:
            raise InputError(
                f"{self.name}: the target '{lacking[0]}' has no sample. Add one, or use --target."
            )
        return samples

    @property
    def classes(self) -> list[str]:
        """What there is to recognise: the exhibits' classes and the labels of `objects`."""
        labels = {item.label for item in self.objects if item.label}
        return sorted(labels.union(self.exhibits.classes if self.exhibits else ()))

    @field_validator("rig")
    @classmethod
    def _confine_to_world(cls, rig: Rig, info: ValidationInfo) -> Rig:
        world = info.data.get("world")
        return world.confine(rig) if world else rig

    @model_validator(mode="after")
    def _check_targets(self) -> Self:
        if self.target and self.targets:
            raise ValueError("give either 'target' or 'targets'")
        check_labels(self.all_targets)
        for index, target in enumerate(self.all_targets):
            field = "target" if self.target else f"targets.{index}"
            if self.world:
                self.world.check_target(target, field)
            elif target.places is not None:
                raise ValueError(f"{field}.places are pixels of a picture. Name that picture under 'world'")
        if self.world and (
            bodies := [key for key in ("look_alikes", "objects", "exhibits") if getattr(self, key)]
        ):
            raise ValueError(f"{bodies[0]} need a generated room. Remove them, or 'world'")
        return self

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        depth, width, height = self.room.size
        if self.rig.height > height - 0.2 and not self.world:
            raise ValueError("rig.height must be at least 0.2 m below the ceiling (room.size)")
        if self.sensor.shutter_seconds > 1 / self.rig.frame_rate:
            raise ValueError("sensor.shutter_seconds is longer than one frame at rig.frame_rate")
        if self.look_alikes and not self.all_targets:
            raise ValueError("look_alikes need a target to look like")
        taken = {"background", "stranger", "unknown", *(self.exhibits.strangers if self.exhibits else ())}
        if clashes := sorted(taken.intersection(self.classes)):
            raise ValueError(f"objects: the label '{clashes[0]}' means 'not a class'. Choose another")
        for index, (x, y, z) in enumerate(item.position for item in self.objects):
            if abs(x) > depth / 2 or abs(y) > width / 2 or not 0 <= z <= height:
                bounds = f"x within ±{depth / 2:g}, y within ±{width / 2:g}, z from 0 to {height:g}"
                raise ValueError(f"objects.{index}.position is outside the room. Use metres: {bounds}")
        return self
