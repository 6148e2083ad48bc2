"""Loads a scenario by name or path, following `extends`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.settings import merge, validate
from fovsim.inputs.yaml_files import read_yaml, stated_path
from fovsim.sim.models.files import printable
from fovsim.sim.models.shipped import SCENARIOS
from fovsim.sim.scenario.schema import SCENARIO_VERSION, Scenario

ScenarioSource = Scenario | Mapping[str, Any] | str | Path
MAX_EXTENDS = 32


def built_in_scenarios() -> list[str]:
    return sorted(path.stem for path in SCENARIOS.glob("*.yaml"))


def load_scenario(source: ScenarioSource, changes: Mapping[str, Any] | None = None) -> Scenario:
    """`source` is a built-in name, a YAML file, or a mapping like such a file. `changes` override it."""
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


def _find(name: str | Path) -> Path:
    if isinstance(name, str) and name in built_in_scenarios():
        return SCENARIOS / f"{name}.yaml"
    path = stated_path(name)
    if not path.is_file() and not path.suffix:
        raise unknown_name("scenario", name, built_in_scenarios())
    return path


def _read(path: Path, descendants: list[Path]) -> dict[str, Any]:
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
    """A change to one field of the rig keeps the rig file that the base names."""
    if isinstance(base.get("rig"), str | Path) and isinstance(changes.get("rig"), Mapping):
        base = {**base, "rig": {"extends": base["rig"]}}
    return merge(base, changes)
