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
        str,
        typer.Argument(help="A folder with a sub-folder of photographs or meshes per class, or a scenario."),
    ],
    out: Annotated[Path, typer.Option(help="The model file to write.")],
    rooms: Annotated[int | None, typer.Option(help="How many of a scenario's rooms to learn from.")] = None,
    features: Annotated[
        str,
        typer.Option(help="hmax; dinov2 (extra 'learned') or a folder with its weights; or module:function."),
    ] = "hmax",
    profile: Profile = "robust",
    device: Device = "cpu",
    seed: Seed = 0,
    as_json: Json = False,
    force: Force = False,
) -> None:
    """Learn to name objects, from meshes, from photographs with the object in the middle, or in rooms.

    With --json it gives model, features, images, meshes, classes with their counts, and passed_over.
    """
    from fovsim.vision.recognition.recognizer import Recognizer

    recognizer = Recognizer(profile, device, features=features, random_state=seed)
    recognizer.checked_features()
    if out.is_dir():
        raise InputError(f"--out {out} is a folder. Name a file, such as {out / 'model.npz'}.")
    claim_output(out, force)
    passed_over: list[str] = []
    meshes = 0
    if not Path(source).is_dir() and _is_scenario(source):
        if features != "hmax":
            raise InputError(f"--features is for a folder, and {source} is a scenario. Leave it out.")
        recognizer, labels = _from_scenario(source, rooms, profile, device, seed)
    elif rooms is None:
        labels, meshes = _fit_to_folder(recognizer, Path(source), passed_over)
    else:
        raise InputError(f"--rooms is for a scenario, and {source} is not one. Leave it out.")
    recognizer.save(out, overwrite=force)
    classes, images = Counter(labels), len(labels) - meshes
    result = {"model": str(out), "profile": profile, "features": features, "images": images, "meshes": meshes}
    sources = [_counted(images, "image", "images")] * bool(images) + [
        _counted(meshes, "mesh", "meshes")
    ] * bool(meshes)
    text = f"Learnt {_counted(len(classes), 'class', 'classes')} from {' and '.join(sources)} -> {out}"
    show(result | {"classes": classes, "passed_over": passed_over}, text, as_json)


def _counted(count: int, one: str, several: str) -> str:
    return f"{count} {one if count == 1 else several}"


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


def _fit_to_folder(recognizer: Any, folder: Path, passed_over: list[str]) -> tuple[list[str], int]:
    """The label of each photograph and mesh, and how many are meshes."""
    from fovsim.cli.progress import progress_bar
    from fovsim.experiments.image_folders import fit_folders, read_class_folders

    def leave_out(note: str) -> None:
        passed_over.append(note)
        pass_over(note)

    folders = read_class_folders(folder, leave_out, progress_bar)
    fit_folders(recognizer, folders, progress_bar)
    labels = [name for name, sources in folders.examples.items() for _ in sources]
    return labels, len(labels) - len(folders.images)
