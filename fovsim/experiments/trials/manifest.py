"""An experiment: what workers need to run it, and the description that tells it from any other."""

import hashlib
import io
import pickle
from collections.abc import Iterable, Sequence
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from fovsim.experiments.paths import relative_path, shipped_name
from fovsim.experiments.trials.conditions import Condition
from fovsim.experiments.trials.dependencies import PLUG_IN, sources_of, user_modules, with_companions
from fovsim.experiments.trials.leaves import leaves, map_leaves
from fovsim.inputs.errors import InputError

OBJECT, FILE = "python_object", "file"
_NOT_CODE = ("__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl")


def digest(files: Sequence[Path]) -> str:
    whole = hashlib.sha256()
    for file in files:
        with file.open("rb") as stream:
            whole.update(hashlib.file_digest(stream, "sha256").digest())
    return whole.hexdigest()


class Fingerprint(cloudpickle.Pickler):
    """An object's hash, which is the same in every process, and the modules that it needs.

    A plain pickle would not do: it holds line numbers, sets in any order, and a random tag for each class.
    """

    def __init__(self, value: Any) -> None:
        super().__init__(stream := io.BytesIO())
        self.modules: set[str] = set()
        self._classes: set[int] = set()
        self.dump(value)
        name = getattr(value, "__qualname__", type(value).__qualname__)
        self.description = {OBJECT: name, "sha256": hashlib.sha256(stream.getvalue()).hexdigest()}

    def persistent_id(self, value: Any) -> Any:
        """What stands for a value in the pickle; None leaves it to cloudpickle."""
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return [value.__name__]
        if not isinstance(value, FunctionType | type):
            return None
        if value.__module__ != "__main__" and "<" not in value.__qualname__:  # it is hashed with its file
            self.modules.add(str(value.__module__))
            return [value.__qualname__]
        if isinstance(value, FunctionType):
            return None
        if id(value) in self._classes:
            return [value.__qualname__]
        self._classes.add(id(value))
        own = {name: member for name, member in vars(value).items() if name not in _NOT_CODE}
        return [value.__qualname__, value.__bases__, own]


def first_difference(held: Any, asked: Any, where: str) -> str | None:
    """Between two descriptions. A file may have moved, so long as it holds the same."""
    if isinstance(held, dict) and isinstance(asked, dict):
        if FILE in held and FILE in asked:
            is_same = held.get("sha256") == asked["sha256"]
            return None if is_same else f"{where} ({asked[FILE]}) has other contents now"
        keys = [*{**held, **asked}]
        if where.startswith(".settings."):  # they follow from the conditions, and releases name other ones
            keys = [key for key in held if key in asked]
        pairs = [(key, held.get(key), asked.get(key)) for key in keys]
    elif isinstance(held, list) and isinstance(asked, list):
        if len(held) != len(asked):
            return f"{where} has {len(held)} entries there and {len(asked)} here"
        pairs = list(zip(range(len(held)), held, asked, strict=True))
    elif ".labels." in where and isinstance(held, str) and Path(held).is_absolute():
        return first_difference(Path(held).name, Path(str(asked)).name, where)
    else:
        return None if held == asked else f"{where} is {held!r:.40} there and {asked!r:.40} here"
    return next(filter(None, (first_difference(old, new, f"{where}.{key}") for key, old, new in pairs)), None)


class Design:
    """Rows count from 1, through the seeds of one condition after another."""

    def __init__(self, conditions: list[Condition], seeds: list[int]) -> None:
        self.conditions, self.seeds = conditions, seeds
        self.rows = range(1, len(conditions) * len(seeds) + 1)

    def rows_of(self, condition: int) -> range:
        return self.rows[condition * len(self.seeds) :][: len(self.seeds)]

    def place(self, row: int) -> tuple[int, int]:
        """The row's condition, by index, and its seed."""
        condition, index = divmod(row - 1, len(self.seeds))
        return condition, self.seeds[index]


class Experiment(Design):
    def __init__(self, conditions: list[Condition], seeds: list[int], send: Iterable[str | Path]) -> None:
        super().__init__(conditions, seeds)
        self._parts = [
            {"agent": c.agent, "scenario": map_leaves(c.scenario, shipped_name), "options": c.options}
            for c in conditions
        ]
        self.payload = pickled(self._parts)
        values = leaves(self._parts)
        self._sent = [Path(path).resolve() for path in send]
        paths = dict.fromkeys([*(value for value in values if isinstance(value, Path)), *self._sent])
        self._companions = {path: with_companions(path) for path in paths}
        objects = {id(value): value for value in values if _is_object(value)}
        self._fingerprints = {key: Fingerprint(value) for key, value in objects.items()}
        needed = (module for each in self._fingerprints.values() for module in each.modules)
        self.modules = user_modules([*_plug_in_modules(self._parts), *needed])

    @property
    def files(self) -> set[Path]:
        """All that another machine lacks."""
        sources = map(sources_of, self.modules.values())
        return {file for files in (*self._companions.values(), *sources) for file in files}

    def describe(self, folder: Path) -> dict[str, Any]:
        """Plain values only. Files, modules and objects come with a hash of their contents.

        The files of the project that `folder` belongs to are named as seen from it.
        """
        digests = {path: digest(files) for path, files in self._companions.items()}

        def plain(value: Any) -> Any:
            if isinstance(value, Path):
                return {FILE: relative_path(value, folder) or str(value), "sha256": digests[value]}
            return self._fingerprints[id(value)].description if _is_object(value) else value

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
