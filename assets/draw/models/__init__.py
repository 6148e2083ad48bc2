"""The 3-D models. A builder is a function from a random stream to a Model, and its name is the model's."""

from pathlib import Path

import yaml

from ..chance import rng_for
from . import clutter, fixtures, kitchenware, machines, openings, seating, storage, strangers, tables, toys
from .export import export

MODULES = (openings, fixtures, storage, seating, tables, clutter, kitchenware, toys, strangers, machines)
BUILDERS = {builder.__name__: builder for module in MODULES for builder in module.BUILDERS}


def write(folder: Path) -> None:
    catalogue = {name: export(build(rng_for(name)), folder / name) for name, build in BUILDERS.items()}
    listing = yaml.safe_dump(catalogue, sort_keys=False, default_flow_style=None)
    (folder / "catalogue.yaml").write_text(
        "# Written by `python -m assets.draw`; see ../README.md.\n" + listing
    )
