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

# What a run is made of, for `search` and `view`.
Scenario = Annotated[str, typer.Argument(help="A built-in name or a YAML file.")]
Agent = Annotated[
    str | None,
    typer.Option(
        help="predictive, kalman, top-down, bottom-up, exhaustive, random, recognize, module:name, "
        "or a saved policy's file.",
        show_default="one that suits the scenario",
    ),
]
Head = Annotated[
    str | None, typer.Option(help="A rig file for real hardware, 'emulated', or a recording to replay.")
]
Target = Annotated[Path | None, typer.Option(help="The picture to find. A simulated room hangs it up.")]
Attention = Annotated[str | None, typer.Option(help="Replaces the agent's: a name or module:name.")]
Verifier = Annotated[str | None, typer.Option(help="sift, or module:name.")]
Recognizer = Annotated[
    str | None,
    typer.Option(help="A model file, or module:name.", show_default="trained on the scenario, once"),
]
Renderer = Annotated[str, typer.Option(help="raster, or PyBullet's own: bullet.")]
AgentProfile = Annotated[
    str | None, typer.Option(help="'paper' for the methods as printed.", show_default="robust")
]
"""Unlike `Profile`, None leaves the choice to the agent."""


def claim_output(path: Path, force: bool) -> None:
    """Make room for a new file, before the work starts, without replacing one unasked."""
    if path.exists() and not force:
        raise InputError(f"{path} exists already. Choose another --out, or add --force to replace it.")
    path.parent.mkdir(parents=True, exist_ok=True)


def show(result: dict[str, Any], text: str, as_json: bool) -> None:
    print(json.dumps(result, allow_nan=False) if as_json else text)
