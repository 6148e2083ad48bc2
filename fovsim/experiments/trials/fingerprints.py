"""Hashes of files and Python objects, and what tells one experiment's description from another's."""

import hashlib
import inspect
import io
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

OBJECT, FILE = "python_object", "file"
_SWITCHES = {"yes": True, "on": True, "no": False, "off": False}


def digest(files: Sequence[Path]) -> str:
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()


def describe_object(value: Any) -> dict[str, str]:
    stream = io.BytesIO()
    _SteadyPickler(stream).dump(value)
    name = getattr(value, "__qualname__", type(value).__qualname__)
    return {OBJECT: name, "sha256": hashlib.sha256(stream.getvalue()).hexdigest()}


class _SteadyPickler(cloudpickle.Pickler):
    """Gives the same bytes in every process. cloudpickle tags a script's classes with random numbers."""

    def __init__(self, stream: io.BytesIO) -> None:
        super().__init__(stream)
        self._seen: set[int] = set()

    def persistent_id(self, value: Any) -> Any:
        if not isinstance(value, FunctionType | type | ModuleType):
            return None
        facts: list[Any] = [getattr(value, "__qualname__", value.__name__)]
        is_scripted = getattr(value, "__module__", "") == "__main__" or "<" in facts[0]
        if is_scripted and id(value) not in self._seen:  # a module's own are hashed with its file
            self._seen.add(id(value))
            with suppress(OSError, TypeError):
                facts.append(inspect.getsource(value))
            if isinstance(value, FunctionType):
                captured = inspect.getclosurevars(value)
                facts += [value.__defaults__, sorted({**captured.globals, **captured.nonlocals}.items())]
        return facts


def first_difference(held: Any, asked: Any, where: str) -> str | None:
    """Between two descriptions. A file may have moved, so long as it holds the same."""
    if isinstance(held, dict) and isinstance(asked, dict):
        if FILE in held and FILE in asked:
            is_same = held.get("sha256") == asked["sha256"]
            return None if is_same else f"{where} ({asked[FILE]}) has other contents now"
        pairs = [(key, held.get(key), asked.get(key)) for key in {**held, **asked}]
    elif isinstance(held, list) and isinstance(asked, list):
        if len(held) != len(asked):
            return f"{where} has {len(held)} entries there and {len(asked)} here"
        pairs = list(zip(range(len(held)), held, asked, strict=True))
    else:
        is_same = held == asked or _spells(held, asked) or _spells(asked, held)
        return None if is_same else f"{where} is {held!r:.40} there and {asked!r:.40} here"
    return next(filter(None, (first_difference(old, new, f"{where}.{key}") for key, old, new in pairs)), None)


def _spells(text: Any, value: Any) -> bool:
    """Folders may hold `--set`'s 1e-3 as text or as a number, and its `no` as text or as a bool."""
    if isinstance(text, str) and isinstance(value, bool):
        return _SWITCHES.get(text.lower()) is value
    with suppress(ValueError):
        return isinstance(text, str) and isinstance(value, float) and float(text) == value
    return False
