"""Reads `target=` and `--target` as objects, and puts their meshes into a generated room."""

from pathlib import Path
from typing import Any

import numpy as np

from fovsim.inputs.errors import InputError, warn_once
from fovsim.sim.models.urdf import load_model
from fovsim.sim.scenario.loading import ScenarioSource, load_scenario
from fovsim.sim.scenario.samples import Sources, gather_samples, is_mesh
from fovsim.sim.scenario.schema import Scenario

MAX_EXAMPLES = 2000
_RESERVED = ("background", "stranger", "unknown")
_LARGEST, _SMALLEST = 2.5, 0.025  # metres


def gather_objects(target: Any) -> Sources:
    """The meshes and photographs of each label. Nothing is read yet."""
    examples = gather_samples(target, MAX_EXAMPLES)
    for label in examples:
        if label in _RESERVED:
            raise InputError(f"target: the label '{label}' means 'not an object'. Give it as LABEL=PATH.")
    return examples


def meshes_of(examples: Sources) -> dict[str, Path]:
    """The first mesh of each label that has one."""
    meshes = {label: [each for each in sources if is_mesh(each)] for label, sources in examples.items()}
    return {label: Path(str(found[0])) for label, found in meshes.items() if found}


def with_objects(source: ScenarioSource, examples: Sources) -> Scenario:
    """A generated room gains each mesh, unless one of its own `objects` has that label.

    The mesh takes the place of a shipped model of its name. A picture keeps the places of these labels only.
    """
    scenario = load_scenario(source)
    if scenario.is_picture and examples:
        stated = [each for each in scenario.all_targets if each.name in examples and each.places is not None]
        return scenario.model_copy(update={"target": None, "targets": tuple(stated) or None})
    own = {spec.label for spec in scenario.objects}
    added = {label: path for label, path in meshes_of(examples).items() if label not in own}
    if scenario.world or not added:
        return scenario
    objects = [spec.model_dump() for spec in scenario.objects]
    for label, path in added.items():
        kind = "urdf" if path.suffix.lower() == ".urdf" else "mesh"
        objects.append({kind: path, "label": label, "scale": _scale_to_metres(path)})
    changes: dict[str, Any] = {"objects": objects}
    if exhibits := scenario.exhibits:
        pools = {"classes": exhibits.classes, "strangers": exhibits.strangers}
        changes["exhibits"] = {key: sorted(set(names) - set(added)) for key, names in pools.items()}
    return load_scenario(scenario, changes)


def _scale_to_metres(path: Path) -> float:
    """Most mesh formats state no unit, and a target has no field for one."""
    across = float(np.ptp(load_model(path).bounds, axis=0).max())
    if across <= _LARGEST:
        return 1.0
    scale, unit = (0.001, "millimetres") if across * 0.001 >= _SMALLEST else (0.01, "centimetres")
    warn_once(
        f"{path} is {across:.4g} units across, so they are taken as {unit}. For another size, list it "
        "under a scenario's 'objects', with its 'label' and a 'scale'."
    )
    return scale
