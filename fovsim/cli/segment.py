"""`fovsim segment`: the mask of the object at a point."""

from pathlib import Path
from typing import Annotated

import typer

from fovsim.cli.image_files import claim_outputs, parse_point
from fovsim.cli.options import Device, Force, Json, Profile, show
from fovsim.cli.start_up import quick_start
from fovsim.inputs.errors import InputError
from fovsim.inputs.writing import Outputs


def segment(
    image: Annotated[Path, typer.Argument(help="A photograph.")],
    at: Annotated[str, typer.Option(metavar="X,Y", help="A pixel on the object, from the top left.")],
    out: Annotated[Path | None, typer.Option(help="Write the mask as a .png, white on the object.")] = None,
    profile: Profile = "robust",
    device: Device = "cpu",
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Find the outline of the object at a point. This runs on the CPU, whatever the device.

    With --json it gives pixels, share, box (null for no object) and out.
    """
    with quick_start():
        import cv2

        from fovsim.vision.segmentation import segmenter

    point = parse_point(at)
    if out and out.suffix.lower() != ".png":
        raise InputError(f"--out {out}: name a .png file, which keeps the mask exact.")
    if out:
        claim_outputs([(image, out)], [image], force)
    mask = segmenter.segment(image, point, profile, device).view("uint8")
    if out:
        with Outputs(force) as outputs:
            outputs.picture(out, 255 * mask)
    pixels = cv2.countNonZero(mask)
    x, y, width, height = cv2.boundingRect(mask)
    result = {
        "image": str(image),
        "at": point,
        "pixels": pixels,
        "share": pixels / mask.size,
        "box": {"x": x, "y": y, "width": width, "height": height} if pixels else None,
        "out": out and str(out),
    }
    found = f"{pixels} pixels ({pixels / mask.size:.1%}) in a {width}x{height} box at {x},{y}"
    show(
        result,
        f"{image}: {found if pixels else f'no object at {at}'}" + (f" -> {out}" if out else ""),
        as_json,
    )
