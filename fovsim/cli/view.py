"""fovsim view."""

import ipaddress
import signal
import sys
from contextlib import ExitStack, closing, suppress
from typing import Annotated

import typer

from fovsim.cli import options
from fovsim.cli.start_up import quick_start
from fovsim.inputs.errors import InputError, needs_extra


def view(
    scenario: options.Scenario = "exit_signs",
    agent: options.Agent = None,
    seed: options.RunSeed = None,
    task: options.Task = None,
    head: options.Head = None,
    truth: options.Truth = None,
    target: options.Target = None,
    attention: options.Attention = None,
    verifier: options.Verifier = None,
    recognizer: options.Recognizer = None,
    renderer: options.AgentRenderer = None,
    profile: options.AgentProfile = None,
    device: options.AgentDevice = None,
    record: options.Record = None,
    host: Annotated[
        str, typer.Option(help="The address to serve on. The connection is not encrypted.")
    ] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes a free one.")] = 8080,
    gui: Annotated[bool, typer.Option("--gui", help="Also open PyBullet's own window on the room.")] = False,
    play: Annotated[bool, typer.Option("--play", help="Start the agent at once.")] = False,
) -> None:
    """Watch a search live in a browser, and click to move the head."""
    if gui and head:
        raise InputError("--gui shows a simulated room, and with --head there is none. Leave one out.")
    with suppress(KeyboardInterrupt), ExitStack() as stack:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it closes the head too
        if record and record.exists():
            raise InputError(f"{record} exists already. Give --record another name.")
        with quick_start():
            with needs_extra("view", "The viewer"):
                from fovsim.viewer.server import listen
            from fovsim.viewer.app import Viewer
            from fovsim.viewer.bullet_window import BulletWindow
            from fovsim.viewer.choices import Menu

        listener = stack.enter_context(listen(host, port))  # first, so that a busy port moves nothing
        parts = {"task": task, "attention": attention, "verifier": verifier, "recognizer": recognizer}
        setup = {"head": head, "truth": truth, "target": target, "renderer": renderer, "device": device}
        menu = Menu.starting_with(scenario, agent, seed, record, profile=profile, **parts, **setup)
        window = stack.enter_context(closing(BulletWindow())) if gui else None
        viewer = stack.enter_context(closing(Viewer(menu, listener, host, window)))
        if not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            print(
                "Warning: the connection is not encrypted. Whoever sees the address can move the head.",
                file=sys.stderr,
            )
        print("Getting ready (a first run compiles its kernels)", file=sys.stderr)
        viewer.open()
        print(f"The viewer is at {viewer.address} (Ctrl-C ends it)", flush=True)
        if play:
            viewer.post("play")
        while True:
            viewer.take_turn()
