"""Paths as results hold them: good after a project has moved, and silent on where it lay."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from fovsim.sim.models.shipped import ASSETS


def shipped_name(value: Any) -> Any:
    """fovsim's own assets go by a name that holds wherever it is installed."""
    if isinstance(value, Path) and value.is_relative_to(ASSETS):
        return "fovsim:" + value.relative_to(ASSETS).as_posix()
    return value


def relative_path(path: Path, start: Path) -> str | None:
    """None if the two share only the root or the home folder, and so are not of one project."""
    start = start.resolve()
    shared = next((folder for folder in (start, *start.parents) if path.is_relative_to(folder)), None)
    if shared is None or (shared != start and shared in (shared.parent, Path("~").expanduser())):
        return None
    return Path(os.path.relpath(path, start)).as_posix()


def shown_path(value: Any) -> Any:
    """An absolute path as seen from the working folder, or else its name. Other values stay as they are."""
    if not isinstance(value, str | Path):
        return value
    if not ((path := Path(value)).is_absolute() and os.path.lexists(path)):
        return str(value)
    name = shipped_name(path)
    return name if isinstance(name, str) else relative_path(path, Path.cwd()) or path.name


def likely_places(stored: str, folder: Path) -> Iterator[Path]:
    """Where a file that `folder` names may be now: as stated, then by ever shorter ends of its path."""
    folder, path = folder.resolve(), Path(stored)
    yield Path(os.path.normpath(folder / path))
    parts = [part for part in path.parts if part not in ("..", path.anchor)]
    for first in range(len(parts)):
        for start in (Path.cwd(), folder, *folder.parents):
            yield start.joinpath(*parts[first:])
