"""Finds a built-in, installed or user-written part by name."""

import sys
from collections.abc import Mapping
from importlib.metadata import entry_points
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from fovsim.inputs.errors import InputError, unknown_name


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
    installed = entry_points(group=f"fovsim.{kind}s")
    if name not in installed.names:
        raise unknown_name(kind, name, [*installed.names, *(built_in or ())])
    return installed[name].load()
