"""`fovsim train`: fit a recogniser and save it."""

from collections import Counter
from pathlib import Path
from typing import Annotated, Any

import typer

from fovsim.cli.image_files import pass_over
from fovsim.cli.options import Device, Force, Json, Profile, Seed, claim_output, show
from fovsim.inputs.errors import InputError


def train(
    source: Annotated[
        str, typer.Argument(help="A folder with a sub-folder of images per class, or a scenario.")
    ],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    rooms: Annotated[int | None, typer.Option(help="How many of a scenario's rooms to learn from.")] = None,
    profile: Profile = "robust",
    device: Device = "cpu",
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Learn to name objects, from photographs with the object near the centre, or in simulated rooms.

    With --json it gives model, images, classes with their counts, and passed_over.
    """
    from fovsim.vision.core.arrays import check_options

    check_options(profile, device)
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file, such as {out / 'model.npz'}.")
    claim_output(out, force)
    passed_over: list[str] = []
    if not Path(source).is_dir() and _is_scenario(source):
        recognizer, labels = _from_scenario(source, rooms, profile, device, seed)
    elif rooms is None:
        recognizer, labels = _from_folder(Path(source), passed_over, profile, device, seed)
    else:
        raise InputError(f"--rooms is for a scenario, and {source} is not one. Leave it out.")
    recognizer.save(out, overwrite=force)
    classes, images = Counter(labels), len(labels)
    result = {"model": str(out), "profile": profile, "images": images, "classes": classes}
    text = f"Learnt {len(classes)} classes from {images} images -> {out}"
    show(result | {"passed_over": passed_over}, text, as_json)


def _is_scenario(source: str) -> bool:
    from fovsim.sim.scenario.loading import built_in_scenarios

    return source in built_in_scenarios() or Path(source).suffix.lower() in (".yaml", ".yml")


def _from_scenario(
    name: str, rooms: int | None, profile: str, device: str, seed: int
) -> tuple[Any, list[str]]:
    from fovsim.cli.progress import progress_bar
    from fovsim.envs.tasks.object_training import Training, train_in_rooms
    from fovsim.sim.scenario.loading import load_scenario

    return train_in_rooms(
        Training(load_scenario(name), profile, rooms=rooms, seed=seed), device, progress_bar
    )


def _from_folder(
    folder: Path, passed_over: list[str], profile: str, device: str, seed: int
) -> tuple[Any, list[str]]:
    from fovsim.cli.progress import progress_bar
    from fovsim.experiments.image_folders import fit_photographs, read_class_folders
    from fovsim.vision.recognition.recognizer import Recognizer

    def leave_out(note: str) -> None:
        passed_over.append(note)
        pass_over(note)

    photographs = read_class_folders(folder, leave_out, progress_bar)
    recognizer = Recognizer(profile, device, random_state=seed)
    return fit_photographs(recognizer, photographs, progress_bar), photographs.labels
