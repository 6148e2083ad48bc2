"""Expands agents, scenarios and sweeps into the conditions of an experiment."""

import inspect
import json
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import islice, product
from numbers import Integral
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from fovsim.experiments.paths import shown_path
from fovsim.experiments.trials.formatting import assignments
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.settings import merge
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario, with_samples
from fovsim.sim.scenario.object_targets import MAX_EXAMPLES, meshes_of
from fovsim.sim.scenario.samples import gather_samples, sample_files
from fovsim.sim.scenario.schema import Scenario

_KINDS = {bool: "true or false", int: "a whole number"}


def check_options(options: Mapping[str, Any]) -> None:
    if options.get("head") not in (None, "emulated"):
        raise InputError("Trials need simulated rooms, so head can only be 'emulated'. Use fovsim search.")
    if options.get("record") is not None:
        raise InputError(
            "Trials cannot record, since all workers would write to one name. Leave record out, and then "
            "record any row with: fovsim replay FOLDER ROW --record FILE.mcap"
        )


def typed_options(env_id: str, options: Mapping[str, Any], scenario: Mapping[str, Any]) -> dict[str, Any]:
    """Refuses unknown names, leaves out None, and reads `no` or 1e3 as the bool or int that the env takes."""
    typed = {name: value for name, value in options.items() if value is not None}
    if (defaults := _defaults(env_id)) is None:
        return typed
    for name in options:
        if name not in defaults:
            if inner := [f"{k}.{name}" for k, v in scenario.items() if isinstance(v, Mapping) and name in v]:
                raise InputError(f"'{name}' needs its whole path: {' or '.join(inner)}.")
            raise unknown_name(
                f"scenario field or option of {env_id}", name, {*defaults, *scenario} - {"record"}
            )
        if name in typed and (kind := type(defaults[name])) in _KINDS:
            try:
                typed[name] = TypeAdapter(kind).validate_python(typed[name])
            except ValidationError:
                raise InputError(f"{name} must be {_KINDS[kind]}, not {typed[name]!r:.60}.") from None
    return typed


def _defaults(env_id: str) -> dict[str, Any] | None:
    """Of the settings, and of the further keywords of the env's class; None if no class makes it."""
    from fovsim.envs.settings import DEFAULTS  # only workers load the envs
    from fovsim.experiments.agents import env_class

    if (kind := env_class(env_id)) is None:
        return None
    keywords = {
        name: parameter.default
        for base in reversed(kind.mro())
        for name, parameter in inspect.signature(vars(base).get("__init__", lambda: None)).parameters.items()
        if parameter.default is not parameter.empty
    }
    return {name: value for name, value in (DEFAULTS | keywords).items() if name not in ("scenario", "truth")}


MAX_CONDITIONS, MAX_EPISODES = 1000, 1_000_000


@dataclass(frozen=True)
class Condition:
    """Every file that it needs is a `Path` somewhere in `agent`, `scenario` or `options`."""

    labels: dict[str, Any]
    """`agent`, `scenario`, and under `set` each swept key's value: all plain values."""
    agent: Any
    scenario: dict[str, Any]
    options: dict[str, Any]


def plan_conditions(
    scenarios: ScenarioSource | Sequence[ScenarioSource],
    agents: Any,
    sweep: Mapping[str, Any],
    target: Any = None,
) -> list[Condition]:
    """Scenarios vary slowest and agents fastest, so that those to compare stand together."""
    sources = list(scenarios) if isinstance(scenarios, list | tuple) else [scenarios]
    rooms = _labelled("scenario", sources, _scenario_names(sources))
    players = _choices("agent", agents)
    sought: dict[str, Any] = {}
    if target is not None:
        examples = gather_samples(target, MAX_EXAMPLES)
        if (files := sample_files(examples)) is None:
            raise InputError("In trials, give each target as the path of a file.")
        if meshes_of(examples) or "recognize" in (label for label, _ in players):
            sought = {"target": files}  # the task puts objects into the room itself
        else:
            rooms = [(room, with_samples(source, files)) for room, source in rooms]
    axes = {key: _choices(f"value of {key}", values) for key, values in sweep.items()}
    count = math.prod(map(len, [rooms, players, *axes.values()]))
    if count > MAX_CONDITIONS:
        raise InputError(
            f"That makes {count} conditions, and the limit is {MAX_CONDITIONS}. Split the sweep."
        )
    conditions = []
    for (room, source), *point in product(rooms, *axes.values()):
        changes, options = _sorted_out({key: value for key, (_, value) in zip(axes, point, strict=True)})
        options |= sought
        swept = {key: label for key, (label, _) in zip(axes, point, strict=True)}
        try:
            scenario = load_scenario(source, changes)
        except InputError as error:
            cause = f"With {', '.join(assignments(swept))}: " if changes else ""
            raise InputError(f"{cause}{error}") from None
        if not scenario.knows_targets and "task" not in options:
            raise InputError(
                f"{room}: trials need to know where the signs are in this picture. Give a scenario whose "
                "targets state their 'places'."
            )
        for name, agent in players:
            labels = {"agent": name, "scenario": room, "set": swept}
            conditions.append(Condition(labels, _file_or_as_is(agent), scenario.model_dump(), options))
    return conditions


def check_seeds(seeds: int | Iterable[int], conditions: int) -> list[int]:
    """A count stands for the seeds from 0 up to it."""
    most = MAX_EPISODES // conditions
    listed = list(islice(seeds if isinstance(seeds, Iterable) else range(seeds), most + 1))
    if len(listed) > most:
        raise InputError(f"That makes over {MAX_EPISODES:,} episodes. Split the seeds over several folders.")
    if not listed or not all(isinstance(seed, Integral) and 0 <= int(seed) < 2**63 for seed in listed):
        raise InputError("Give at least one seed; each is a whole number from 0. 0:100 means 0 to 99.")
    if len(set(listed)) < len(listed):
        raise InputError(f"The seed {Counter(listed).most_common(1)[0][0]} is given twice. Keep one.")
    return [int(seed) for seed in listed]


def _choices(kind: str, given: Any) -> list[tuple[Any, Any]]:
    """(label, value) pairs from one value, a list, or a mapping from labels to values."""
    if isinstance(given, Mapping):
        return _labelled(kind, list(given.values()), [str(label) for label in given])
    values = list(given) if isinstance(given, list | tuple | range | np.ndarray) else [given]
    values = [value.tolist() if isinstance(value, np.generic | np.ndarray) else value for value in values]
    return _labelled(kind, values, _shortened([_label(value) for value in values]))


def _shortened(labels: list[Any]) -> list[Any]:
    """Without absolute paths, unless only those tell the labels apart."""
    short = [shown_path(label) for label in labels]
    return short if len(set(short)) == len(set(labels)) else labels


def _label(value: Any) -> Any:
    if isinstance(value, list | tuple | Mapping):
        return json.dumps(value, default=str, ensure_ascii=False)
    if isinstance(value, Path) or (isinstance(value, float) and not math.isfinite(value)):
        return str(value)
    if isinstance(value, str | int | float | None):
        return value
    return getattr(value, "__name__", type(value).__name__)


def _labelled(kind: str, values: list[Any], labels: list[Any]) -> list[tuple[Any, Any]]:
    if not values:
        raise InputError(f"Give at least one {kind}.")
    seen: Counter[Any] = Counter()
    pairs = []
    for label, value in zip(labels, values, strict=True):
        seen[label] += 1
        if seen[label] > 1 and isinstance(value, str | Path | int | float | list | tuple):
            raise InputError(f"The {kind} '{label}' is given twice. Keep one.")
        pairs.append((label if seen[label] == 1 else f"{label} #{seen[label]}", value))
    return pairs


def _scenario_names(sources: list[Any]) -> list[str]:
    """A file's stem, or its whole path if another has the same stem."""
    names = [Path(s).stem if isinstance(s, str | Path) else load_scenario(s).name for s in sources]
    labels = [
        str(source) if isinstance(source, str | Path) and names.count(name) > 1 else name
        for source, name in zip(sources, names, strict=True)
    ]
    return _shortened(labels)


def _sorted_out(point: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Dotted keys as nested changes to the scenario, and nested options of the env."""
    changes: dict[str, Any] = {}
    options: dict[str, Any] = {}
    for key, value in point.items():
        steps = key.split(".")
        is_scenario_field = steps[0] in Scenario.model_fields
        value = value if is_scenario_field else _file_or_as_is(value)
        nested = reduce(lambda inner, step: {step: inner}, reversed(steps), value)
        if is_scenario_field:
            changes = merge(changes, nested)
        else:
            options = merge(options, nested)
    check_options(options)
    return changes, options


def _file_or_as_is(value: Any) -> Any:
    """Text needs a suffix to be a file, or a stray file called `paper` would capture that profile's name."""
    is_file = isinstance(value, str) and Path(value).suffix and Path(value).is_file()
    return Path(value).resolve() if is_file or isinstance(value, Path) else value
