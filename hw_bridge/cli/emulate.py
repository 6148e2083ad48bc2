"""fovsim hw emulate."""

from collections.abc import Callable
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any

import typer

from fovsim.inputs.errors import InputError

app = typer.Typer(
    help="Serve a unit's wire protocol in real time, until Ctrl-C. The first line is the rig file's port.",
    no_args_is_help=True,
)


class ViscaWay(StrEnum):
    serial = "serial"
    sony = "sony"
    udp = "udp"
    tcp = "tcp"


@app.command()
def ptu(
    tcp: Annotated[
        int | None, typer.Option(min=0, max=65535, help="Serve on this loopback port instead; 0 picks one.")
    ] = None,
    echo: Annotated[bool, typer.Option(help="The mode at power-up.")] = True,
    verbose: Annotated[bool, typer.Option("--verbose/--terse", help="The mode at power-up.")] = True,
    baud: Annotated[int, typer.Option(min=600, max=115200, help="Sets the pace of the bytes.")] = 9600,
    rate: Annotated[float, typer.Option(min=1, help="Commands a second. An E-series unit takes 100.")] = 10,
) -> None:
    """A PTU-D46, on a pseudo-terminal. Bytes pass at the baud rate, and moves follow the speed ramp."""
    from fovsim.head.axis import Axis, TiltAxis
    from hw_bridge.emulators.ptu.controller import Controller
    from hw_bridge.emulators.server import serve_tcp, serve_terminal
    from hw_bridge.emulators.shaft import Shaft

    controller = Controller(Shaft(Axis(), 0), Shaft(TiltAxis(), 0), echo, verbose, baud, rate)
    if tcp is None:
        _serve("", serve_terminal, controller)
    else:
        _serve("socket://", serve_tcp, controller, tcp)


@app.command()
def visca(
    over: Annotated[ViscaWay, typer.Option(help="'sony' is UDP with Sony's frame.")] = ViscaWay.serial,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On loopback; 0 picks one.")] = 0,
    baud: Annotated[int, typer.Option(min=2400, max=115200, help="Sets the pace of a serial line.")] = 9600,
) -> None:
    """A VISCA camera with an EVI-D70's steps and 18× zoom, on a pseudo-terminal or loopback. No video."""
    from fovsim.head.axis import Axis
    from hw_bridge.emulators.motors import Lens
    from hw_bridge.emulators.server import serve_tcp, serve_terminal, serve_udp
    from hw_bridge.emulators.shaft import Shaft
    from hw_bridge.emulators.visca.camera import Camera
    from hw_bridge.emulators.visca.sockets import NETWORK_BAUD, PacketSocket, StreamSocket

    pan = Axis(step_deg=0.075, min_deg=-170.025, max_deg=170.025, speed_deg=100)
    tilt = Axis(step_deg=0.075, min_deg=-30, max_deg=90, speed_deg=90)
    camera = Camera(Shaft(pan, 0), Shaft(tilt, 0), Lens(18))
    if over == ViscaWay.serial:
        _serve("", serve_terminal, StreamSocket(camera, baud))
    elif over == ViscaWay.tcp:
        _serve("tcp://", serve_tcp, StreamSocket(camera, NETWORK_BAUD), port)
    else:
        _serve(f"{over}://", serve_udp, PacketSocket(camera, is_framed=over == ViscaWay.sony), port)


@app.command()
def dynamixel(
    baud: Annotated[int, typer.Option(min=9600, max=4500000, help="Sets the pace of the bytes.")] = 57600,
) -> None:
    """Two XL430 servos with the IDs 1 and 2, on a pseudo-terminal."""
    from fovsim.head.axis import Axis
    from hw_bridge.dynamixel.table import STEP_DEG
    from hw_bridge.emulators.dynamixel import Servo, ServoChain
    from hw_bridge.emulators.server import serve_terminal
    from hw_bridge.emulators.shaft import Shaft

    servos = [Servo(number, Shaft(Axis(step_deg=STEP_DEG), 0)) for number in (1, 2)]
    _serve("", serve_terminal, ServoChain(servos, baud))


def _serve(scheme: str, server: Callable[..., None], *arguments: Any) -> None:
    from hw_bridge.clock import Clock

    try:
        with suppress(KeyboardInterrupt):
            server(*arguments, lambda address: print(scheme + address, flush=True), Clock())
    except OSError as error:
        raise InputError(f"Cannot serve there: {error.strerror}. Port 0 picks a free one.") from None
