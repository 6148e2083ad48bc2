"""`fovsim recognize`: name the object in photographs."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from fovsim.cli.image_files import Result, find_pictures, parse_point, show_each
from fovsim.cli.options import Device, Json
from fovsim.cli.start_up import quick_start

if TYPE_CHECKING:
    from fovsim.experiments.image_folders import NamedImage


def recognize(
    model: Annotated[Path, typer.Argument(help="A model file from 'fovsim train'.")],
    images: Annotated[list[Path], typer.Argument(help="Photographs, or folders of them.")],
    at: Annotated[
        str | None, typer.Option(metavar="X,Y", help="Name the object at this pixel, from the top left.")
    ] = None,
    features: Annotated[
        str | None, typer.Option(help="The module:function that trained the model, or DINOv2's folder.")
    ] = None,
    device: Device = "cpu",
    as_json: Json = False,
) -> None:
    """Name the object in each image, or say that it is unknown.

    Without --at, it names the more familiar of the whole picture and the object at its centre. The profile \
is the model's. With --json, 'results' lists each image, label, reason, probabilities and familiarity.
    """
    with quick_start():
        from fovsim.experiments.image_folders import LONGEST_SIDE, name_object
        from fovsim.inputs.images import read_image
        from fovsim.vision.core.arrays import check_options
        from fovsim.vision.recognition.model_file import read_model

    point = None if at is None else parse_point(at)
    _, trained = read_model(model, features, device)
    profile = trained.features.profile
    check_options(profile, device)

    def work(path: Path) -> tuple[Result, str]:
        naming = name_object(trained, read_image(path, None if point else LONGEST_SIDE), point, device)
        return naming._asdict(), _verdict(naming)

    show_each(find_pictures(images), work, {"model": str(model), "profile": profile}, "results", as_json)


def _verdict(naming: "NamedImage") -> str:
    from fovsim.vision.belief import BACKGROUND

    if naming.reason == "empty mask":
        return "unknown (no object at that point)"
    if naming.reason == "background":
        return "unknown (it looks like background)"
    if naming.reason:
        nearest = next(name for name in naming.probabilities if name != BACKGROUND)
        return f"unknown (unlike the training images; nearest to {nearest})"
    return f"{naming.label} ({naming.probabilities[naming.label]:.0%})"
