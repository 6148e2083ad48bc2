"""Options and output that the commands share."""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.inputs.errors import InputError

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Profile = Annotated[str, typer.Option(help="'robust', or 'paper' for the methods as printed.")]
Device = Annotated[str, typer.Option(help="Where vision runs: cpu, or cuda with the extra 'gpu'.")]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
Record = Annotated[
    Path | None,
    typer.Option(help="Also write the run to this .mcap file, as a ROS 2 bag.", show_default=False),
]
Force = Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")]


def claim_output(path: Path, force: bool) -> None:
    """Make room for a new file, before the work starts, without replacing one unasked."""
    if path.exists() and not force:
        raise InputError(f"{path} exists already. Choose another --out, or add --force to replace it.")
    path.parent.mkdir(parents=True, exist_ok=True)


def show(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)
