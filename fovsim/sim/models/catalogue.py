"""The shipped furniture and objects."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any

import yaml

from fovsim.inputs.yaml_files import FastLoader
from fovsim.sim.models.model import Model
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.urdf import load_model


@dataclass(frozen=True)
class Entry:
    """`assets/README.md` gives the conventions."""

    name: str
    kind: str
    size: list[float]
    elevation: float = 0.0
    glows: bool = False
    surfaces: tuple[dict[str, Any], ...] = ()

    @cached_property
    def model(self) -> Model:
        return load_model(ASSETS / "models" / self.name / "model.urdf")


@cache
def _catalogue() -> list[Entry]:
    entries = yaml.load((ASSETS / "models" / "catalogue.yaml").read_bytes(), FastLoader)
    return [Entry(name, **fields) for name, fields in sorted(entries.items())]


def entries_of(*kinds: str) -> list[Entry]:
    return [entry for entry in _catalogue() if entry.kind in kinds]
