"""The kinds of value in a scenario: paths, lists of images and ranges."""

import glob
import logging
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from fovsim.inputs.errors import unknown_name
from fovsim.inputs.images import IMAGE_SUFFIXES, list_images
from fovsim.inputs.yaml_files import FileText, stated_path
from fovsim.sim.catalogue import entries_of
from fovsim.sim.locations import ASSETS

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


def _model_names(names: Any) -> list[str]:
    """Catalogue models, by name or by kind."""
    choices = {kind: [entry.name for entry in entries_of(kind)] for kind in ("object", "stranger")}
    choices |= {entry.name: [entry.name] for entry in entries_of("object", "stranger")}
    found: set[str] = set()
    for name in names if isinstance(names, list | tuple) else [names]:
        if not isinstance(name, str) or name not in choices:
            raise unknown_name("model", name, choices)
        found.update(choices[name])
    return sorted(found)


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError("a range is [least, most]")
    return bounds


def _one_or_two(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else (value, value)


def range_of(kind: type, least: float, most: float) -> Any:
    """One value, or [least, most] for the seed to draw from."""
    bound: Any = Annotated[kind, Field(ge=least, le=most)]
    return Annotated[tuple[bound, bound], BeforeValidator(_one_or_two), AfterValidator(_ordered)]


def by_default(as_written: object) -> Any:
    """A default in the form that a file would give, which validation then converts."""
    return Field(default=as_written)


File = Annotated[Path, BeforeValidator(_existing_file)]
Images = Annotated[tuple[Path, ...], BeforeValidator(_image_files), Field(min_length=1)]
ModelNames = Annotated[tuple[str, ...], BeforeValidator(_model_names)]
Length = Annotated[float, Field(ge=0.01, le=3)]
Extent = Annotated[float, Field(ge=2, le=30)]
Count: Any = range_of(int, 0, 1000)
Lengths: Any = range_of(float, 0.01, 3)
Distances: Any = range_of(float, 0.7, 30)
Factors: Any = range_of(float, 0.01, 10)
Fractions: Any = range_of(float, 0, 1)
