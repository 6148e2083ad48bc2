"""Loads a scenario by name or path, following `extends`."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from fovsim.inputs.errors import InputError, unknown_name, warn_once
from fovsim.inputs.images import IMAGE_SUFFIXES
from fovsim.inputs.settings import merge, validate
from fovsim.inputs.yaml_files import read_yaml, stated_path
from fovsim.sim.models.files import printable
from fovsim.sim.models.mesh_files import MESH_SUFFIXES
from fovsim.sim.models.shipped import SCENARIOS
from fovsim.sim.scenario.schema import SCENARIO_VERSION, Scenario
from fovsim.sim.scenario.worlds import world_of

ScenarioSource = Scenario | Mapping[str, Any] | str | Path
MAX_EXTENDS = 32
_WORLD_SUFFIXES = (*MESH_SUFFIXES, *IMAGE_SUFFIXES, ".heic", ".heif", ".dng")  # the last are refused by name


def built_in_scenarios() -> list[str]:
    return sorted(path.stem for path in SCENARIOS.glob("*.yaml"))


def load_scenario(source: ScenarioSource, changes: Mapping[str, Any] | None = None) -> Scenario:
    """`source` is a built-in name, a YAML file, a mapping, a picture or a mesh. `changes` override it."""
    origin: object = "scenario"
    if isinstance(source, Scenario):
        if not changes:
            return source
        values = source.model_dump()
    elif isinstance(source, Mapping):
        values = _with_ancestors(source, [])
    else:
        origin = path = _find(source)
        values = _read(path, [])
    return validate(Scenario, _merge(values, changes or {}), origin)


def with_samples(source: ScenarioSource, samples: Mapping[str, Sequence[Path]]) -> Scenario:
    """The scenario with these targets, by label, in the place of its own.

    Each keeps what the scenario says of its label, or else is like the first target. A room hangs its first
    sample. In a picture, a label that the scenario lacks has no places.
    """
    scenario = load_scenario(source)
    own = scenario.all_targets
    stated = sorted({target.name for target in own if target.places is not None and scenario.is_picture})
    targets = []
    for label, files in samples.items():
        kept = [target.model_dump() for target in own if target.name == label]
        if not kept:
            kept = [{**(own[0].model_dump() if own else {}), "places": () if stated else None}]
            if label in scenario.classes:
                kept[0]["count"] = 0
            if stated:
                warn_once(
                    f"{scenario.name} has places for {', '.join(stated)} but none for '{label}', so a report "
                    "of it counts as false. If it is one of those, give it as LABEL=FILE."
                )
        for values in kept:
            image = files[0] if values.get("image") or not scenario.is_picture else None
            targets.append({**values, "image": image, "sample": list(files), "label": label})
    if len(targets) == 1:
        return load_scenario(scenario, {"target": targets[0]})
    return load_scenario(scenario, {"targets": targets})


def _find(name: str | Path) -> Path:
    if isinstance(name, str) and name in built_in_scenarios():
        return SCENARIOS / f"{name}.yaml"
    path = stated_path(name)
    if not path.is_file() and not path.suffix:
        raise unknown_name("scenario", name, built_in_scenarios())
    return path


def _read(path: Path, descendants: list[Path]) -> dict[str, Any]:
    if path.suffix.lower() in _WORLD_SUFFIXES:
        return {"name": printable(path.stem), "world": world_of(path)}
    chain = [*descendants, path]
    if path in descendants or len(chain) > MAX_EXTENDS:
        names = " -> ".join(file.name for file in chain)
        raise InputError(f"{chain[0]}: extends: circular, or over {MAX_EXTENDS} files long ({names}).")
    values = read_yaml(path)
    if isinstance(values.get("version"), int) and values["version"] > SCENARIO_VERSION:
        raise InputError(f"{path}: version {values['version']} needs a newer fovsim. Upgrade it.")
    return _with_ancestors({"name": printable(path.stem), **values}, chain)


def _with_ancestors(values: Mapping[str, Any], chain: list[Path]) -> dict[str, Any]:
    own = dict(values)
    parent = own.pop("extends", None)
    if parent is None:
        return own
    where = f"{chain[-1] if chain else 'scenario'}: extends"
    if not isinstance(parent, str | Path):
        raise InputError(f"{where}: expected one scenario name or path.")
    try:
        path = _find(parent)
    except InputError as error:
        raise InputError(f"{where}: {error}") from None
    return _merge(_read(path, chain), own)


def _merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """A change to one field of the rig keeps the rig file that the base names.

    `target` and `targets` replace one another, but a `target` without a picture changes all of `targets`.
    A `world` with a file replaces the whole of the base's.
    """
    if isinstance(base.get("rig"), str | Path) and isinstance(changes.get("rig"), Mapping):
        base = {**base, "rig": {"extends": base["rig"]}}
    if changes.get("targets") is not None:
        base = {**base, "target": None}
    elif isinstance(change := changes.get("target"), Mapping) and _are_mappings(base.get("targets")):
        if change.keys() & {"image", "sample"}:
            base = {**base, "targets": None}
        else:  # such as a sweep of target.size
            changes = {
                **changes,
                "target": None,
                "targets": [merge(each, change) for each in base["targets"]],
            }
    if isinstance(world := changes.get("world"), Mapping) and world.keys() & {"mesh", "photo", "panorama"}:
        base = {**base, "world": None}
    return merge(base, changes)


def _are_mappings(values: Any) -> bool:
    return isinstance(values, list | tuple) and all(isinstance(value, Mapping) for value in values)
