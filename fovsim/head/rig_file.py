"""Rig files: a `Rig`, the calibration files behind it, and sections that belong to the head's driver."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, InstanceOf, PositiveFloat, field_validator, model_validator

from fovsim.head.calibration.fields import check_pair, mounting_fields, offset_between
from fovsim.head.calibration.reading import blaming, read_calibration
from fovsim.head.other_bags import refuse_other_bags
from fovsim.head.protocol import is_recording
from fovsim.head.rig import CAMERA_NAMES, CameraSpec, Rig, with_default_cameras
from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin
from fovsim.inputs.settings import Settings, merge, unknown_key, validate
from fovsim.inputs.yaml_files import read_yaml, stated_path

RIG_VERSION = 1
MAX_EXTENDS = 32
_DRIVER_KEYS = ("driver", "hardware", "emulator")
_FILE_DEFAULTS = {"base": None, "driver": "hardware"}  # a real head turns only if its file says so
PathText = InstanceOf[str]  # plain `str` would make pydantic forget which file stated it


class CalibrationFiles(Settings):
    left: PathText | None = None
    right: PathText | None = None
    stereo: tuple[PathText, ...] = ()
    """The files that describe the pair together, in place of `left` and `right`."""
    tele: PathText | None = None
    unit: PositiveFloat = 1
    """Metres per unit of length in those files."""
    names: dict[str, Annotated[str, Field(coerce_numbers_to_str=True)]] = Field(default_factory=dict)
    """What a file with several cameras calls each."""

    @field_validator("stereo", mode="before")
    @classmethod
    def _list_one_file(cls, value: Any) -> Any:
        return [value] if isinstance(value, str) else value

    @model_validator(mode="after")
    def _check_cameras(self) -> Self:
        if problem := unknown_key(self.names, CAMERA_NAMES):
            raise ValueError(f"names: {problem}")
        if self.stereo and (self.left or self.right):
            raise ValueError("give either 'stereo', or 'left' and 'right'")
        return self

    @property
    def paths(self) -> dict[str, list[Path]]:
        """For each camera that has any."""
        texts = {name: [text] for name in CAMERA_NAMES if (text := getattr(self, name))}
        pair = dict.fromkeys(("left", "right"), self.stereo) if self.stereo else {}
        return {name: list(map(stated_path, files)) for name, files in (pair | texts).items()}


@dataclass(frozen=True)
class RigFile:
    path: Path
    rig: Rig
    driver: str
    """An entry point of the group `fovsim.heads`."""
    sections: Mapping[str, Any]
    """`hardware` and `emulator`, which that driver validates."""


def load_rig_file(path: str | Path) -> RigFile:
    path = stated_path(path)
    values = _read(path, [])
    sections = {key: values.pop(key) for key in _DRIVER_KEYS if key in values}
    driver = sections.pop("driver")
    if not isinstance(driver, str) or ":" in driver:
        raise InputError(
            f"{path}: driver: expected an installed head's name. A file cannot name code to run."
        )
    return RigFile(path, validate(Rig, values, path), driver, sections)


def find_head(head: str | Path) -> tuple[Callable[..., Any], RigFile | None]:
    """What opens the head that a rig file, a recording or a name stands for.

    It is called with `rig_file`, `scenario` and `renderer`, and returns a `Head` or a `HeadSource`.
    """
    if is_recording(head):
        opener = find_plugin("head", "recorded")
        return opener, RigFile(Path(head).absolute(), opener(rig_file=head).rig, "recorded", {})
    refuse_other_bags(Path(head))
    if isinstance(head, Path) or Path(head).suffix.lower() in (".yaml", ".yml") or Path(head).is_file():
        rig_file = load_rig_file(head)
        return find_plugin("head", rig_file.driver), rig_file
    return find_plugin("head", head), None


def rig_values(values: Mapping[str, Any]) -> dict[str, Any]:
    """The `Rig` fields of a mapping that may extend a rig file and name calibration files."""
    return {key: value for key, value in _resolve(values, []).items() if key not in _DRIVER_KEYS}


def _read(path: Path, descendants: list[Path]) -> dict[str, Any]:
    if path in descendants or len(descendants) >= MAX_EXTENDS:
        raise InputError(f"{path}: extends: circular, or over {MAX_EXTENDS} files long.")
    values = read_yaml(path)
    if problem := unknown_key(
        values, [*Rig.model_fields, *_DRIVER_KEYS, "version", "extends", "calibration"]
    ):
        raise InputError(f"{path}: {problem}")
    version = values.pop("version", RIG_VERSION)
    if version != RIG_VERSION:
        raise InputError(f"{path}: this fovsim reads rig files of version {RIG_VERSION}, not {version!r}.")
    return {**_FILE_DEFAULTS, **_resolve(values, [*descendants, path])}


def _resolve(values: Mapping[str, Any], chain: list[Path]) -> dict[str, Any]:
    """A file's calibration files override its own keys, which override the file that it extends."""
    own, source = dict(values), chain[-1] if chain else "rig"
    parent, files = own.pop("extends", None), own.pop("calibration", None)
    if not isinstance(parent, str | Path | None):
        raise InputError(f"{source}: extends: expected the path of one rig file.")
    stated = merge(_read(stated_path(parent), chain) if parent else {}, own)
    if files is None:
        return stated
    return merge(
        stated, _calibrated(validate(CalibrationFiles, files, f"{source}: calibration"), stated, source)
    )


def _calibrated(files: CalibrationFiles, stated: Mapping[str, Any], source: object) -> dict[str, Any]:
    stated = with_default_cameras(stated)
    cameras, fields = {}, {}
    for name, paths in files.paths.items():
        if stated[name] is None:
            raise InputError(f"{source}: calibration: this rig has no {name} camera. Remove that file.")
        cameras[name] = read_calibration(*paths, role=name, name=files.names.get(name))
        spec = validate(CameraSpec, stated[name], f"{source}: {name}")
        with blaming(*paths):
            fields[name] = cameras[name].lens_fields(name, spec.resolution, "resolution" in stated[name])
        validate(CameraSpec, merge(stated[name], fields[name]), f"{paths[0]}: {name}")
    if "left" not in cameras:
        return fields
    left, mount = cameras["left"], validate(CameraSpec, stated["left"], source).camera()
    for name, paths in files.paths.items():
        if name == "right" or (name == "tele" and paths == files.paths["left"]):
            with blaming(*paths):
                offset = offset_between(left, cameras[name], files.unit)
                if name == "right":
                    check_pair(offset, needs_offset=bool(files.stereo))
            if offset is not None:
                fields[name] |= mounting_fields(mount, left, cameras[name], offset)
    return fields


def _from_file(value: Any) -> Any:
    if isinstance(value, str | Path):
        return rig_values({"extends": value})
    return rig_values(value) if isinstance(value, Mapping) else value


RigSetting = Annotated[Rig, BeforeValidator(_from_file)]
"""A scenario's `rig` field: a rig file's path, or a mapping, which may extend one."""
