"""Finds a built-in, installed or user-written part by name."""

import inspect
import sys
from collections.abc import Mapping
from functools import lru_cache
from importlib.metadata import EntryPoints, entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from fovsim.inputs.errors import InputError, unknown_name


def installed_plugins(kind: str) -> EntryPoints:
    return _scan(tuple(sys.path)).select(group=f"fovsim.{kind}s")


@lru_cache(maxsize=4)
def _scan(search_path: tuple[str, ...]) -> Any:
    """It reads every installed package's metadata, so it is kept until the path changes."""
    return entry_points()


def find_plugin(kind: str, name: str, built_in: Mapping[str, Any] | None = None) -> Any:
    """`name` is in `built_in`, an entry point of the group `fovsim.<kind>s`, or `module:name`."""
    if built_in and name in built_in:
        return built_in[name]
    if ":" in name:
        if str(Path.cwd()) not in sys.path:  # a console script, unlike `python`, does not look here
            sys.path.append(str(Path.cwd()))
        try:
            return resolve_name(name)
        except (ImportError, AttributeError, ValueError) as error:
            raise InputError(f"Cannot load the {kind} '{name}': {error}. Write it as module:name.") from None
    installed = installed_plugins(kind)
    if name not in installed.names:
        raise unknown_name(kind, name, [*installed.names, *(built_in or ())])
    return installed[name].load()


def construct(kind: type, *arguments: Any, device: str) -> Any:
    """Makes a user's class, and tells it the device if its constructor has a parameter of that name."""
    takes_device = "device" in inspect.signature(kind.__init__).parameters  # type: ignore[misc]
    return kind(*arguments, device=device) if takes_device else kind(*arguments)
