"""An experiment: what workers need to run it, and the description that tells it from any other."""

import pickle
import pickletools
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import cloudpickle

from fovsim.experiments.trials.conditions import Condition
from fovsim.experiments.trials.fingerprints import FILE, describe_object, digest
from fovsim.experiments.trials.leaves import leaves, map_leaves
from fovsim.experiments.trials.user_files import shipped_name, with_companions
from fovsim.experiments.trials.user_modules import PLUG_IN, sources_of, user_modules
from fovsim.inputs.errors import InputError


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
