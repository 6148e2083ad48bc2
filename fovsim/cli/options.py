"""Options and output that the commands share."""

from pathlib import Path
from typing import Annotated

import typer

from fovsim.inputs.outputs import Force as Force
from fovsim.inputs.outputs import Json as Json
from fovsim.inputs.outputs import claim_output as claim_output
from fovsim.inputs.outputs import show as show

Profile = Annotated[str, typer.Option(help="'robust', or 'paper' for the methods as printed.")]
Device = Annotated[str, typer.Option(help="Where vision runs: cpu, or cuda with the extra 'gpu'.")]
Seed = Annotated[int, typer.Option(min=0, max=2**63 - 1, help="The same seed gives the same result.")]
Record = Annotated[
    Path | None,
    typer.Option(help="Also write the run to this .mcap file, as a ROS 2 bag.", show_default=False),
]

# What a run is made of, for `search` and `view`.
Scenario = Annotated[
    str, typer.Argument(help="A built-in name, a YAML file, or a mesh, photograph or 360° panorama.")
]
Agent = Annotated[
    str | None,
    typer.Option(
        help="predictive, kalman, top-down, bottom-up, exhaustive, random, recognize, ranked, spotter, "
        "follower, module:name, or a saved policy's file.",
        show_default="one that suits the scenario",
    ),
]
Task = Annotated[
    str | None,
    typer.Option(help="posters, objects, find, track or module:name.", show_default="the agent's"),
]
RunSeed = Annotated[
    int | None,
    typer.Option(
        min=0, max=2**63 - 1, help="The same seed gives the same result.", show_default="0, or a recording's"
    ),
]
Head = Annotated[
    str | None, typer.Option(help="A rig file for real hardware, 'emulated', or a recording to replay.")
]
Truth = Annotated[Path | None, typer.Option(help="Surveyed target positions, to score a real run.")]
Target = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[LABEL=]PATH",
        help="What to find: a picture of a sign, a mesh of an object, or a folder of pictures of either. "
        "Repeat it for more targets, or with one LABEL for more pictures. A generated room gains each one.",
        show_default=False,
    ),
]
Attention = Annotated[str | None, typer.Option(help="Replaces the agent's: a name or module:name.")]
Verifier = Annotated[str | None, typer.Option(help="sift, sift-any-way-up, or module:name.")]
Recognizer = Annotated[
    str | None,
    typer.Option(
        help="A model file, or module:name.", show_default="trained once, on the targets or the scenario"
    ),
]
Renderer = Annotated[str, typer.Option(help="raster, or PyBullet's own: bullet.")]
# Unlike `Renderer`, `Profile` and `Device`, these leave the choice to the agent unless they are given.
AgentRenderer = Annotated[
    str | None, typer.Option(help="raster, or PyBullet's own: bullet.", show_default="raster")
]
AgentDevice = Annotated[
    str | None, typer.Option(help="Where vision runs: cpu, or cuda with the extra 'gpu'.", show_default="cpu")
]
AgentProfile = Annotated[
    str | None, typer.Option(help="'paper' for the methods as printed.", show_default="robust")
]
