"""The scenario schema. `docs/scenarios.md` describes every field."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from fovsim.head import Rig
from fovsim.head.camera import Vector
from fovsim.head.rig_file import RigSetting
from fovsim.inputs.errors import InputError
from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.effects import Processing, Signs, Snapshot
from fovsim.sim.scenario.fields import (
    Count,
    Distances,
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
from fovsim.sim.scenario.robot import Robot
from fovsim.sim.scenario.room import Room
from fovsim.sim.scenario.signage import Signage
from fovsim.sim.scenario.targets import MAX_TARGETS, Target, check_labels
from fovsim.sim.scenario.worlds import WorldSource

SCENARIO_VERSION = 1


class Light(Settings):
    lamps: Count = (2, 4)
    brightness: Factors = (0.85, 1.1)
    unevenness: Fractions = (0.5, 0.8)
    tint: float = Field(default=0.05, ge=0, le=0.5)
    shadows: Fractions = 1
    daylight: Factors | None = None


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
    position: Vector | None = None
    """Without one, each seed stands it on the furniture, as it does an exhibit."""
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
    robot: Robot | None = None
    light: Light = Light()
    objects: tuple[UserObject, ...] = Field(default=(), max_length=1000)
    exhibits: Exhibits | None = None
    target: Target | None = None
    targets: Annotated[tuple[Target, ...], Field(max_length=MAX_TARGETS)] | None = None
    signage: Signage | None = None
    look_alikes: LookAlikes | None = None
    distractors: Distractors = Field(default_factory=Distractors)
    rig: RigSetting = by_default({})
    sensor: Sensor = Sensor()
    signs: Signs | None = None
    snapshot: Snapshot | None = None
    camera: Processing | None = None
    randomise: Randomisation = Randomisation()

    @property
    def all_targets(self) -> tuple[Target, ...]:
        """From `target` or `targets`."""
        return (self.target,) if self.target else self.targets or ()

    @property
    def knows_targets(self) -> bool:
        """False for a picture in which no target hangs or states its places."""
        return not self.is_picture or any(t.places is not None for t in self.all_targets) or bool(self.hung)

    @property
    def is_picture(self) -> bool:
        return bool(self.world and not self.world.mesh)

    @property
    def hung(self) -> tuple[Target, ...]:
        """The targets that are hung as posters."""
        return tuple(target for target in self.all_targets if not self.world or self.world.hangs(target))

    @property
    def sign_positions(self) -> dict[str, Vector]:
        """Those that are stated, by their fields' names."""
        return {
            f"{'target' if self.target else f'targets.{index}'}.places.{number}": place.position
            for index, target in enumerate(self.all_targets)
            for number, place in enumerate(target.places or ())
            if place.position
        }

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
        return _classes(self.objects, self.exhibits)

    @model_validator(mode="before")
    @classmethod
    def _generate_nothing_unasked(cls, values: Any) -> Any:
        if isinstance(values, Mapping) and values.get("world") and "distractors" not in values:
            return {**values, "distractors": {"count": 0}}
        return values

    @field_validator("target", "targets")
    @classmethod
    def _settle_what_hangs(cls, given: Any, info: ValidationInfo) -> Any:
        """In a panorama, or among objects of its label, a bare `sample` hangs only if it states a count.

        That is written into the target, since a stored scenario states every field.
        """
        world, classes = info.data.get("world"), _classes(info.data.get("objects"), info.data.get("exhibits"))

        def settled(target: Target) -> Target:
            stated = target.model_fields_set
            if not target.samples or "image" in stated or target.places is not None:
                return target
            if world and world.panorama and ("count" in stated or target.is_steered):
                return target.model_copy(update={"image": target.poster})
            if target.name in classes and "count" not in stated:
                return target.model_copy(update={"count": (0, 0)})
            return target

        return tuple(map(settled, given)) if isinstance(given, tuple) else given and settled(given)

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
            if self.world and self.is_picture:
                self.world.check_target(target, field)
            elif not all(place.position for place in target.places or ()):
                raise ValueError(
                    f"{field}.places are pixels of a picture. Name that picture under 'world', or give each "
                    "a 'position'"
                )
        return self

    @model_validator(mode="after")
    def _check_world(self) -> Self:
        world, robot = self.world, self.robot or Robot()
        if world and self.exhibits:
            raise ValueError("exhibits need a generated room. Remove them, or 'world'")
        if self.is_picture and self.objects:
            raise ValueError("objects need a generated room or a mesh. Remove them, or 'world'")
        if self.is_picture and self.look_alikes and not self.hung:
            raise ValueError(
                "look_alikes need a generated room, a mesh, or a panorama with a target's 'image'"
            )
        if self.is_picture and (robot.anywhere or any(robot.position or ())):
            raise ValueError("robot.position: the head stands where the picture was taken. Remove it")
        if world and world.photo and any(robot.yaw_deg or ()):
            raise ValueError("robot.yaw_deg: the head faces a photograph's middle. Remove it")
        if robot.floor and not (world and world.mesh):
            raise ValueError("robot: only a mesh has floors at other heights than 0. Give position as [x, y]")
        return self

    @model_validator(mode="after")
    def _check_signage(self) -> Self:
        robot = self.robot or Robot()
        if self.signage and self.all_targets:
            raise ValueError("signage draws its own target. Say 'target: null', or 'signage: null'")
        is_elsewhere = robot.anywhere or any(robot.position or ())
        if self.signage and (self.world or is_elsewhere or self.room.shape not in (None, "rectangle")):
            raise ValueError("signage needs a generated, rectangular room, with the robot in its middle")
        return self

    @model_validator(mode="after")
    def _check_fit(self) -> Self:
        if self.rig.height > self.room.smallest[2] - 0.2 and not self.world:
            raise ValueError("rig.height must be at least 0.2 m below the ceiling (room.size)")
        if self.sensor.shutter_seconds > 1 / self.rig.frame_rate:
            raise ValueError("sensor.shutter_seconds is longer than one frame at rig.frame_rate")
        if self.look_alikes and not self.all_targets:
            raise ValueError("look_alikes need a target to look like")
        taken = {"background", "stranger", "unknown", *(self.exhibits.strangers if self.exhibits else ())}
        if clashes := sorted(taken.intersection(self.classes)):
            raise ValueError(f"objects: the label '{clashes[0]}' means 'not a class'. Choose another")
        return self

    @model_validator(mode="after")
    def _check_positions(self) -> Self:
        """They must lie in every room that the seed may draw."""
        given = {f"objects.{index}.position": item.position for index, item in enumerate(self.objects)}
        stated = {field: position for field, position in given.items() if position}
        if self.world and (lacking := [field for field in given if field not in stated]):
            raise ValueError(f"{lacking[0]} is required, since only a generated room finds a place itself")
        stated |= self.sign_positions
        if self.robot and self.robot.position:
            stated["robot.position"] = (*self.robot.position, 0)
        for field, position in () if self.world else stated.items():
            if bounds := self.room.excludes(position):
                raise ValueError(f"{field} is outside the room. Use metres: {bounds}")
        return self


def _classes(objects: tuple[UserObject, ...] | None, exhibits: Exhibits | None) -> list[str]:
    labels = {item.label for item in objects or () if item.label}
    return sorted(labels.union(exhibits.classes if exhibits else ()))
