"""fovsim hw emulate-ptu."""

from contextlib import suppress
from functools import partial
from typing import Annotated

import typer


def emulate_ptu(
    tcp: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve on this loopback port instead; 0 picks one.")
    ] = None,
    echo: Annotated[bool, typer.Option(help="The mode at power-up.")] = True,
    verbose: Annotated[bool, typer.Option("--verbose/--terse", help="The mode at power-up.")] = True,
    baud: Annotated[int, typer.Option(min=600, max=115200, help="Sets the pace of the bytes.")] = 9600,
    rate: Annotated[float, typer.Option(min=1, help="Commands a second. An E-series unit takes 100.")] = 10,
) -> None:
    """Serve a PTU-D46's wire protocol on a pseudo-terminal, until Ctrl-C. The first line says where.

    Bytes pass at the baud rate, and moves follow the speed ramp.
    """
    from fovsim.head.axis import Axis, TiltAxis
    from hw_bridge.clock import Clock
    from hw_bridge.emulators.ptu.controller import Controller
    from hw_bridge.emulators.ptu.server import serve_tcp, serve_terminal
    from hw_bridge.emulators.shaft import Shaft

    controller = Controller(Shaft(Axis(), 0), Shaft(TiltAxis(), 0), echo, verbose, baud, rate)
    announce = partial(print, flush=True)
    with suppress(KeyboardInterrupt):
        if tcp is None:
            serve_terminal(controller, announce, Clock())
        else:
            serve_tcp(controller, tcp, announce, Clock())
