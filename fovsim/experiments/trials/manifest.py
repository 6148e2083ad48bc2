"""An experiment: what workers need to run it, and the description that tells it from any other."""

import hashlib
import inspect
import io
import pickle
import pickletools
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

import cloudpickle

from fovsim.experiments.trials.conditions import Condition
from fovsim.experiments.trials.dependencies import (
    PLUG_IN,
    shipped_name,
    sources_of,
    user_modules,
    with_companions,
)
from fovsim.experiments.trials.leaves import leaves, map_leaves
from fovsim.inputs.errors import InputError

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


class Experiment:
    """Rows count from 1, through the seeds of one condition after another."""

    def __init__(self, conditions: list[Condition], seeds: list[int], send: Iterable[str | Path]) -> None:
        self.conditions, self.seeds = conditions, seeds
        self._parts = [
            {"agent": c.agent, "scenario": map_leaves(c.scenario, shipped_name), "options": c.options}
            for c in conditions
        ]
        self.payload = pickled(self._parts)
        values = leaves(self._parts)
        self._sent = [Path(path).resolve() for path in send]
        paths = dict.fromkeys([*(value for value in values if isinstance(value, Path)), *self._sent])
        self._companions = {path: with_companions(path) for path in paths}
        self.modules = user_modules([*_plug_in_modules(self._parts), *_pickled_modules(values)])

    @property
    def rows(self) -> range:
        return range(1, len(self.conditions) * len(self.seeds) + 1)

    @property
    def files(self) -> set[Path]:
        """All that another machine lacks."""
        sources = map(sources_of, self.modules.values())
        return {file for files in (*self._companions.values(), *sources) for file in files}

    def place(self, row: int) -> tuple[int, int]:
        """The row's condition, by index, and its seed."""
        condition, index = divmod(row - 1, len(self.seeds))
        return condition, self.seeds[index]

    def describe(self) -> dict[str, Any]:
        """Plain values only. Files, modules and objects come with a hash of their contents."""
        digests = {path: digest(files) for path, files in self._companions.items()}
        objects = {id(value): value for value in leaves(self._parts) if _is_object(value)}
        described = {key: describe_object(value) for key, value in objects.items()}

        def plain(value: Any) -> Any:
            if isinstance(value, Path):
                return {FILE: str(value), "sha256": digests[value]}
            return described.get(id(value), value)

        return {
            "seeds": self.seeds,
            "conditions": [
                {"labels": condition.labels, **map_leaves(parts, plain)}
                for condition, parts in zip(self.conditions, self._parts, strict=True)
            ],
            "modules": {name: digest(sources_of(place)) for name, place in self.modules.items()},
            "sent": [plain(path) for path in self._sent],
        }


def pickled(parts: Any) -> bytes:
    try:
        return cloudpickle.dumps(parts)
    except (pickle.PicklingError, TypeError, AttributeError) as error:
        raise InputError(f"Cannot copy an object to the workers ({error}). Give it as module:name.") from None


def _is_object(value: Any) -> bool:
    return not isinstance(value, str | int | float | Path | None)


def _plug_in_modules(parts: list[dict[str, Any]]) -> set[str]:
    choices = leaves([(part["agent"], part["options"]) for part in parts])
    return {named[1] for text in choices if isinstance(text, str) and (named := PLUG_IN.fullmatch(text))}


def _pickled_modules(values: list[Any]) -> set[str]:
    words = (word for _, word, _ in pickletools.genops(pickled(list(filter(_is_object, values)))))
    return {word for word in words if isinstance(word, str) and word in sys.modules}
