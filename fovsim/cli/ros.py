"""fovsim ros."""

import os
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fovsim.cli import options
from fovsim.inputs.errors import InputError, unknown_name
from hw_bridge.ros.middleware import frame_variables, loopback_variables, require_ros

NODES = ("camera_head", "visual_attention", "object_attention", "object_recognition", "temporal_reasoning")
_ROS_ARGS = "--ros-args"


class _WithRosArguments(TyperGroup):
    """Everything from --ros-args on is ROS's to read."""

    allow_interspersed_args = True

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        start = args.index(_ROS_ARGS) if _ROS_ARGS in args else len(args)
        ctx.meta[_ROS_ARGS] = args[start:]
        return super().parse_args(ctx, args[:start])


app = typer.Typer(cls=_WithRosArguments, invoke_without_command=True, subcommand_metavar=f"[{_ROS_ARGS} ...]")


@app.callback()
def ros(
    context: typer.Context,
    scenario: Annotated[str, typer.Argument(help="A built-in name or a YAML file.")] = "objects",
    node: Annotated[
        list[str] | None,
        typer.Option(help=f"Start only this node; may be repeated. {', '.join(NODES)}.", show_default="all"),
    ] = None,
    head: Annotated[
        str | None,
        typer.Option(
            help="A rig file for real hardware, 'emulated', or a recording.", show_default="simulated"
        ),
    ] = None,
    recognizer: options.Recognizer = None,
    profile: options.AgentProfile = None,
    device: options.AgentDevice = None,
    renderer: options.AgentRenderer = None,
    seed: options.RunSeed = None,
    record: Annotated[
        Path | None,
        typer.Option(
            help="Also write the head's run to this .mcap file, as a ROS 2 bag.", show_default=False
        ),
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the recording if it exists.")] = False,
    once: Annotated[bool, typer.Option("--once", help="Exit when the room has been searched.")] = False,
    network: Annotated[
        bool, typer.Option("--network", help="Let other machines find the nodes, and so move the head.")
    ] = False,
) -> None:
    """Name the objects in a room with five ROS 2 nodes, until Ctrl-C."""
    nodes = set(node or NODES)
    if unknown := sorted(nodes - set(NODES)):
        raise unknown_name("node", unknown[0], NODES)
    if record and "camera_head" not in nodes:
        raise InputError("It is the head that records. Give --record to the process with --node camera_head.")
    require_ros("'fovsim ros'", "std_msgs", "sensor_msgs", "diagnostic_msgs", "visualization_msgs")
    if not network:
        os.environ.update(loopback_variables(os.environ))
    if "camera_head" in nodes:
        os.environ.update(frame_variables(os.environ))

    from fovsim.cli.progress import progress_bar
    from fovsim.cli.ros_nodes import make_nodes
    from fovsim.envs.recordings import first_seed
    from fovsim.envs.tasks.choice import resolve_settings
    from hw_bridge.ros.process import run

    given = {"scenario": scenario, "head": head, "record": record, "recognizer": recognizer}
    given |= {"profile": profile, "device": device, "renderer": renderer}
    with redirect_stdout(sys.stderr):
        settings = resolve_settings("objects", {**given, "progress": progress_bar})
        run(
            partial(make_nodes, nodes, settings, first_seed(seed, head), force), once, context.meta[_ROS_ARGS]
        )
