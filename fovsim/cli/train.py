"""`fovsim train`: fit a recogniser and save it."""

import sys
from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from fovsim.cli.options import Device, Force, Json, Profile, Seed, claim_output, show
from fovsim.inputs.errors import InputError


def train(
    folder: Annotated[Path, typer.Argument(help="A folder with a sub-folder of images per class.")],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    profile: Profile = "robust",
    device: Device = "cpu",
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Learn to name objects from photographs, with the object near the centre of each."""
    from rich.console import Console
    from rich.progress import track

    from fovsim.experiments.image_folders import fit_photographs, read_class_folders
    from fovsim.vision.options import check_options
    from fovsim.vision.recognizer import Recognizer

    check_options(profile, device)
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file, such as {out / 'model.npz'}.")
    claim_output(out, force)
    passed_over: list[str] = []

    def pass_over(note: str) -> None:
        passed_over.append(note)
        print(f"Passed over {note}", file=sys.stderr)

    bar = partial(track, console=Console(stderr=True))
    photographs = read_class_folders(folder, pass_over, bar)
    recognizer = Recognizer(profile, device, random_state=seed)
    fit_photographs(recognizer, photographs, bar).save(out)
    classes, images = Counter(photographs.labels), len(photographs.labels)
    result = {"model": str(out), "profile": profile, "images": images, "classes": classes}
    text = f"Learnt {len(classes)} classes from {images} images -> {out}"
    show(result | {"passed_over": passed_over}, text, as_json)
