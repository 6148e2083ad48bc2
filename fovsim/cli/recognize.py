"""`fovsim recognize`: name the object in photographs."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fovsim.cli.options import Device, Json, show
from fovsim.cli.segment import parse_point
from fovsim.inputs.errors import InputError

if TYPE_CHECKING:
    from fovsim.experiments.image_folders import Naming


def recognize(
    model: Annotated[Path, typer.Argument(help="A model file from 'fovsim train'.")],
    images: Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")],
    at: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Name the object at this pixel, from the top left.")
    ] = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Name the object in each image, or say that it is unknown."""
    from fovsim.experiments.image_folders import LONGEST_SIDE, expand_folders, name_object
    from fovsim.inputs.images import read_image
    from fovsim.vision.model_file import read_model
    from fovsim.vision.options import check_options

    point = None if at is None else parse_point(at)
    _, trained = read_model(model)
    profile = trained.features.profile
    check_options(profile, device)
    results, lines = [], []
    for path in expand_folders(images, lambda note: print(f"Passed over {note}", file=sys.stderr)):
        image = read_image(path, None if point else LONGEST_SIDE)
        try:
            naming = name_object(trained, image, point, device)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
        results.append({"image": str(path), **naming._asdict()})
        lines.append(f"{path}: {_verdict(naming)}")
    text = "\n".join(lines).encode(errors="backslashreplace").decode()  # file names need not be UTF-8
    show({"model": str(model), "profile": profile, "results": results}, text, as_json)


def _verdict(naming: "Naming") -> str:
    if naming.reason == "empty mask":
        return "unknown (no object at that point)"
    if naming.reason == "background":
        return "unknown (it looks like background)"
    if naming.reason:
        return f"unknown (unlike the training images; nearest to {next(iter(naming.probabilities))})"
    return f"{naming.label} ({naming.probabilities[naming.label]:.0%})"
