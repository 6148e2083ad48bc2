"""Finds the files that a model names, and reads XML files without entities or namespaces."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fovsim.inputs.errors import InputError

_FOLDERS_ABOVE = 3
_PICTURE_FOLDERS = ("materials/textures", "textures", "Textures", "texture", "images")
_SEARCH_PATHS = {
    "ROS_PACKAGE_PATH": "",
    "AMENT_PREFIX_PATH": "share",
    "GZ_SIM_RESOURCE_PATH": "",
    "GAZEBO_MODEL_PATH": "",
}


def printable(name: str) -> str:
    """A file's name as text that any report can hold, even if it is not UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def find_named(name: str, naming_file: Path) -> Path:
    """In the letter case given, and failing that in any."""
    for in_any_case in (False, True):
        for folder, rest in _places(name.strip().strip('"').replace("\\", "/"), naming_file):
            place = _in_any_case(folder, rest) if in_any_case else folder / rest
            if os.path.isfile(place):  # noqa: PTH113 (Path.is_file raises for an overlong name)
                return place
    raise InputError(
        f"{naming_file}: cannot find '{name.strip()[:200]}'. Put it beside this file, or correct the path."
    )


def _places(name: str, naming_file: Path) -> Iterator[tuple[Path, str]]:
    """Folders, each with a path to try from it, the likeliest first."""
    path = re.sub("^(package|model|file)://", "", name)
    spellings = list(dict.fromkeys([path, unquote(path), path.lstrip("/")]))
    above = Path(os.path.normpath(naming_file.absolute())).parents
    near = above[: _FOLDERS_ABOVE + 1]
    if name.startswith(("package://", "model://")):
        package, _, inside = unquote(path).partition("/")
        yield from product(above, spellings)
        yield from product(_packages(package, above), [inside])
        yield from product(near, [inside])  # a checkout's folder need not bear the package's name
    else:
        yield from product(near[:1], spellings)
        # A scanned object's own picture goes before one of that name that lies above it.
        yield from product([folder / _PICTURE_FOLDERS[0] for folder in near[:2]], spellings)
        yield from product(near[1:], spellings)
    folders = [near[0], *(folder / each for folder in near[:2] for each in _PICTURE_FOLDERS)]
    yield from product(folders, [Path(each).name for each in spellings])


def _packages(name: str, above: Sequence[Path]) -> Iterator[Path]:
    """The folders of a ROS package or Gazebo model: round the file, in its workspace, or installed."""
    manifests = chain(
        (folder / "package.xml" for folder in above),
        (
            found
            for folder in above
            if folder.name == "src"
            for depth in (1, 2, 3)
            for found in sorted(folder.glob("*/" * depth + "package.xml"))
        ),
    )
    for manifest in manifests:
        with suppress(OSError, InputError):
            if read_xml(manifest, "package").findtext("name", "").strip() == name:
                yield manifest.parent
    for variable, inside in _SEARCH_PATHS.items():
        yield from (
            Path(root, inside, name) for root in os.environ.get(variable, "").split(os.pathsep) if root
        )


def _in_any_case(folder: Path, rest: str) -> Path:
    for step in Path(rest).parts:
        with suppress(OSError, ValueError):
            if not (folder / step).exists():
                step = min(each.name for each in folder.iterdir() if each.name.casefold() == step.casefold())
        folder /= step
    return folder


MAX_DEPTH = 100
MAX_ELEMENTS = 500_000


def read_xml(path: Path, kind: str) -> Element:
    """Tags keep their prefixes as written, since robot descriptions often leave them undeclared."""
    builder, parser = TreeBuilder(), expat.ParserCreate()
    depth = count = 0

    def start(tag: str, attributes: dict[str, str]) -> None:
        nonlocal depth, count
        depth, count = depth + 1, count + 1
        if depth > MAX_DEPTH or count > MAX_ELEMENTS:
            raise InputError(f"{path}: over {MAX_ELEMENTS} elements or {MAX_DEPTH} levels. Simplify it.")
        builder.start(tag, attributes)

    def end(tag: str) -> None:
        nonlocal depth
        depth -= 1
        builder.end(tag)

    def refuse(*_: object) -> None:
        raise InputError(f"{path}: has definitions in its <!DOCTYPE>, which are not read. Remove them.")

    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.buffer_text = builder.data, True
    parser.EntityDeclHandler = parser.AttlistDeclHandler = refuse
    data = path.read_bytes().lstrip()
    try:
        parser.Parse(data if b"\0" in data[:4] else data.rstrip(b"\0"), True)  # padding, unless UTF-16
    except InputError:
        raise
    except (expat.ExpatError, ValueError, LookupError) as error:
        raise InputError(f"{path}: not a valid {kind} ({error}). Mend it, and save it as UTF-8.") from None
    return builder.close()
