"""Finds the files that a model names, and reads XML files without entities or namespaces."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from fovsim.inputs.errors import InputError

_FOLDERS_ABOVE = 3


def printable(name: str) -> str:
    """A file's name as text that any report can hold, even if it is not UTF-8."""
    return os.fsencode(name).decode(errors="replace")


def find_named(name: str, naming_file: Path) -> Path:
    """Seeks it beside `naming_file` and in the folders above, then by its bare name, in any letter case."""
    text = name.strip().strip('"').replace("\\", "/")
    path = re.sub("^(package|model|file)://", "", text)
    spellings = [path, unquote(path)]
    if text.startswith(("package://", "model://")):  # a checkout's folder need not bear the package's name
        spellings.append(path.partition("/")[2])
    folders = naming_file.parents[: _FOLDERS_ABOVE + 1]
    places = (folder / spelling for spelling in spellings for folder in folders)
    tried = []
    for candidates in (places, (naming_file.parent / Path(each).name for each in spellings)):
        for place in candidates:
            if os.path.isfile(place):  # noqa: PTH113 (Path.is_file raises for an overlong name)
                return place
            tried.append(place)
    for place in tried:
        with suppress(OSError, ValueError):
            for entry in sorted(place.parent.iterdir()):
                if entry.name.casefold() == place.name.casefold() and entry.is_file():
                    return entry
    raise InputError(
        f"{naming_file}: cannot find '{name.strip()[:200]}'. Put it beside this file, or correct the path."
    )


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
