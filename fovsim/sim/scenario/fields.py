"""The kinds of value in a scenario: paths, lists of images and ranges."""

import glob
import re
import unicodedata
from difflib import get_close_matches
from fnmatch import fnmatch
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator, Field

from fovsim.inputs.errors import unknown_name, warn_once
from fovsim.inputs.images import IMAGE_SUFFIXES, list_images
from fovsim.inputs.yaml_files import FileText, stated_path
from fovsim.sim.models.catalogue import entries_of
from fovsim.sim.models.shipped import ASSETS

MAX_IMAGES = 100_000
MAX_SAMPLES = 50
MAX_LABEL_LENGTH = 255
_SHIPPED = "fovsim:"


def locate(text: Any) -> Path:
    if not isinstance(text, str | Path):
        remedy = ". Put it in quotes" if isinstance(text, int | float) else ""
        raise ValueError(f"expected a path, not {str(text)[:60]}{remedy}")
    if not str(text).strip():
        raise ValueError("the path is empty")
    if re.search(r"[\x00-\x1f]", str(text)):
        raise ValueError(f"{text!r} has a backslash that YAML read as an escape. Use / or single quotes")
    if str(text).startswith(_SHIPPED):
        return ASSETS / str(text).removeprefix(_SHIPPED).replace("\\", "/")
    try:
        (path := stated_path(text)).exists()
    except (OSError, RuntimeError) as error:  # an overlong name, a loop of links, or no such ~user
        raise ValueError(f"cannot follow the path ({str(error)[:200]})") from None
    return path


def _missing(text: Any, what: str) -> ValueError:
    path = locate(text)
    others = [entry.name for entry in path.parent.iterdir()] if path.parent.is_dir() else []
    names = {name.casefold(): name for name in others[:MAX_IMAGES] if name != path.name}
    nearest = [] if path.exists() else get_close_matches(path.name.casefold(), names, n=1, cutoff=0.75)
    hint = f" Did you mean '{names[nearest[0]]}'?" if nearest else ""
    base = f" Paths are relative to {text.file}." if isinstance(text, FileText) else ""
    return ValueError(f"{path} {what}.{hint}{base}")


def _existing_file(text: Any) -> Path:
    if not (path := locate(text)).is_file():
        raise _missing(text, "is not a file")
    return path


def image_files(entries: Any) -> list[Path]:
    """A file, a folder, a pattern with `*`, or a list of those."""
    found: list[Path] = []
    for entry in entries if isinstance(entries, list | tuple) else [entries]:
        path = locate(entry)
        if path.is_file():
            images = [path]
        elif path.is_dir():
            images, others = list_images(path)
            names = ", ".join(other.name + "/" * other.is_dir() for other in others[:5])
            if not images:
                kinds = ", ".join(IMAGE_SUFFIXES)
                raise _missing(entry, f"holds no images ({kinds})" + (f", only {names}" if others else ""))
            if others:
                warn_once(f"{path}: passed over {len(others)} non-images: {names}")
        elif "*" in path.name and path.parent.is_dir():
            pattern = glob.escape(path.name.casefold()).replace("[*]", "*")
            images = [file for file in list_images(path.parent)[0] if fnmatch(file.name.casefold(), pattern)]
            if not images:
                raise _missing(entry, "matches no image")
        else:
            raise _missing(entry, "does not exist" + (": * works in the last part only" * ("*" in str(path))))
        found += images
        if len(found) > MAX_IMAGES:
            raise ValueError(f"over {MAX_IMAGES} images. Name fewer")
    return found


def _as_name(value: Any) -> Any:
    if isinstance(value, bool | float):  # 1.10 would silently become "1.1"
        raise ValueError(f"YAML reads this name as {value}. Put it in quotes")
    return str(value) if isinstance(value, int) else value


def as_label(text: str) -> str:
    """Composed, because macOS spells a file's accents otherwise than a keyboard does."""
    label = unicodedata.normalize("NFC", text.strip())
    if not 0 < len(label) <= MAX_LABEL_LENGTH or re.search(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", label):
        raise ValueError(f"a label is one line of 1 to {MAX_LABEL_LENGTH} characters, not {text!r:.60}")
    return label


def _samples(entries: Any) -> Path | tuple[Path, ...]:
    """One file stays one, as stored experiments have it."""
    if isinstance(entries, list | tuple) or locate(entries).is_dir() or "*" in str(entries):
        files = tuple(dict.fromkeys(image_files(entries)))
        if not 0 < len(files) <= MAX_SAMPLES:
            raise ValueError(f"give 1 to {MAX_SAMPLES} pictures of a sign, not {len(files)}")
        return files
    return _existing_file(entries)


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


Name = Annotated[str, BeforeValidator(_as_name)]
Label = Annotated[Name, AfterValidator(as_label)]
Samples = Annotated[Path | tuple[Path, ...], BeforeValidator(_samples)]
File = Annotated[Path, BeforeValidator(_existing_file)]
Images = Annotated[tuple[Path, ...], BeforeValidator(image_files), Field(min_length=1)]
ModelNames = Annotated[tuple[str, ...], BeforeValidator(_model_names)]
Length = Annotated[float, Field(ge=0.01, le=3)]
Coordinate = Annotated[float, Field(ge=-10_000, le=10_000)]
Angles: Any = range_of(float, -360, 360)
Count: Any = range_of(int, 0, 1000)
Lengths: Any = range_of(float, 0.01, 3)
Distances: Any = range_of(float, 0.7, 30)
Factors: Any = range_of(float, 0.01, 10)
Fractions: Any = range_of(float, 0, 1)
