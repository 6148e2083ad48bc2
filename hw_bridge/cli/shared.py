"""What the `hw` commands share."""

import json
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from fovsim.inputs.errors import InputError

if TYPE_CHECKING:
    from fovsim.head import Head

HeadChoice = Annotated[str, typer.Option("--head", help="A rig file, or 'emulated'.", show_default=False)]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]


@contextmanager
def opened_head(choice: str) -> Iterator["Head"]:
    """An emulated one stands in the default room."""
    from fovsim.head.rig_file import find_head

    opener, rig_file = find_head(choice)
    with closing(opener(rig_file=rig_file, scenario="exit_signs", renderer="raster")) as opened:
        yield opened if hasattr(opened, "grab") else opened.reset(0)


def claim(path: Path, force: bool) -> None:
    if path.is_dir() or (path.exists() and not force):
        raise InputError(f"{path} exists already. Choose another --out, or add --force to replace a file.")
    path.parent.mkdir(parents=True, exist_ok=True)


def as_yaml(values: dict[str, Any]) -> str:
    import yaml

    return yaml.safe_dump(values, sort_keys=False, default_flow_style=None, width=110)


def show(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)
