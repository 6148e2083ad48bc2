"""Finds the files that a model names, however the program that saved it wrote their paths."""

import os
import re
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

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
