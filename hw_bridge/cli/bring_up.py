"""fovsim hw rig, list, reset and capture."""

import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

import typer

from fovsim.inputs import outputs
from fovsim.inputs.errors import HeadError, InputError, unknown_name
from fovsim.inputs.writing import check_new_folder, whole_file, whole_folder
from hw_bridge.cli import shared

RIGS = Path(__file__).parents[1] / "rigs"


def rig(
    name: Annotated[
        str,
        typer.Argument(
            help="bumblebee2, bumblebee, genicam, webcams, two-cameras, fixed-wide, zoom, crop, "
            "visca, dynamixel, ros or emulated."
        ),
    ] = "bumblebee2",
    out: Annotated[Path, typer.Option(help="The file to write.")] = Path("rig.yaml"),
    force: outputs.Force = False,
) -> None:
    """Write a commented rig file to start from."""
    shipped = {file.stem: file for file in RIGS.glob("*.yaml")}
    if name not in shipped:
        raise unknown_name("rig", name, shipped)
    outputs.claim_output(out, force)
    with whole_file(out, force) as draft:
        draft.write_bytes(shipped[name].read_bytes())
    print(f"Wrote {out}. Fill in any lines marked FILL IN, and then run: fovsim hw check --head {out}")


def list_devices(as_json: outputs.Json = False) -> None:
    """List this computer's serial ports and FireWire cameras."""
    from serial.tools.list_ports import comports

    from hw_bridge.cameras.dc1394.bindings import Library
    from hw_bridge.cameras.dc1394.camera import connected_guids, permission_hint

    ports, guids = sorted(port.device for port in comports()), []
    try:
        if not (guids := connected_guids(Library())):
            print(permission_hint().strip(), file=sys.stderr)
    except HeadError as error:
        print(error, file=sys.stderr)
    text = f"Serial ports: {', '.join(ports) or 'none'}\nFireWire GUIDs: {', '.join(guids) or 'none'}"
    outputs.show({"serial_ports": ports, "firewire_guids": guids}, text, as_json)


def reset(head: Annotated[Path, typer.Option(help="A rig file.", show_default=False)]) -> None:
    """Recalibrate a PTU, or restart Dynamixel servos that have shut down.

    A PTU sweeps both axes to their ends, past the rig's limits.
    """
    from fovsim.head.rig_file import load_rig_file
    from hw_bridge.clock import Clock
    from hw_bridge.dynamixel.driver import open_servos
    from hw_bridge.motors.protocol import Mount
    from hw_bridge.ptu.driver import PanTiltUnit
    from hw_bridge.settings import hardware_of

    file = load_rig_file(head)
    if file.driver != "hardware":
        raise InputError(f"{head}: its driver is '{file.driver}', so there is no unit to recalibrate.")
    hardware = hardware_of(file)
    if hardware.ptu:
        unit: Mount = PanTiltUnit(hardware.ptu, file.rig, Clock(), reset=True)
    elif hardware.dynamixel:
        unit = open_servos(hardware.dynamixel, file.rig, Clock(), reboot=True)
    else:
        raise InputError(f"{head}: hardware.{hardware.unit.KEY} has no reset. Switch the unit off and on.")
    with closing(unit):
        for name, axis in (("Pan", unit.rig.pan), ("Tilt", unit.rig.tilt)):
            print(f"{name}: {axis.min_deg:.1f}° to {axis.max_deg:.1f}°, in steps of {axis.step_deg:.4f}°")


def capture(
    head: shared.HeadChoice,
    out: Annotated[Path, typer.Option(help="A new folder, for 01/left.png, 01/right.png and so on.")],
    count: Annotated[int, typer.Option(min=1, max=200, help="How many sets.")] = 15,
    interval: Annotated[float, typer.Option(min=0, max=600, help="Seconds before each.")] = 3,
) -> None:
    """Save pictures from every camera, for instance of a chessboard.

    Emulated cameras are shown a 9x6 board of 34 mm squares, at another place and tilt each time.
    """
    import cv2

    from hw_bridge.head import HardwareHead

    check_new_folder(out)
    with shared.opened_bench(head) as (opened, emulated):
        if isinstance(opened, HardwareHead):
            opened.refuses_crossed_eyes = False  # the pictures show which camera is which
        for number in range(1, count + 1):
            if emulated:
                emulated.hold_chessboard(number)
            opened.wait(interval)
            wide = opened.grab_stereo() if opened.rig.right else (opened.grab("left"),)
            frames = *wide, opened.grab("tele")
            with whole_folder(folder := out / f"{number:02}") as draft:
                for name, frame in zip(opened.rig.camera_names, frames, strict=True):
                    png = cv2.imencode(".png", cv2.cvtColor(frame.image, cv2.COLOR_RGB2BGR))[1]
                    (draft / f"{name}.png").write_bytes(png)  # Pillow's quickest setting takes twice as long
            print(f"Saved {folder}", flush=True)
