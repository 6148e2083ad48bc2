"""From meshes and photographs of each class to staged training pictures, and to a recogniser."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from fovsim.envs.settings import Progress
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb, check_file, read_image
from fovsim.sim.models.mesh_files import MESH_SUFFIXES
from fovsim.sim.studio.cut_outs import CutOut, cut_outs_of_photograph
from fovsim.sim.studio.props import stranger
from fovsim.sim.studio.staging import NOBODY, Actor, stage
from fovsim.sim.studio.turntable import Turntable, load_object, turntable
from fovsim.vision.belief import BACKGROUND, UNKNOWN
from fovsim.vision.core.arrays import resize
from fovsim.vision.dinov2 import network
from fovsim.vision.hmax.tuned import maps
from fovsim.vision.recognition.learned import LearnedFeatures
from fovsim.vision.recognition.prints import PRINT_SIDE
from fovsim.vision.recognition.recognizer import LEAST_CLASSES, STAGED_IMAGES, Recognizer
from fovsim.vision.segmentation.segmenter import segment

RECIPE = 5  # raise it whenever the same examples would give another model
MODEL_SUFFIXES = (*MESH_SUFFIXES, ".urdf")
MAX_CLASSES = 100
PHOTOGRAPH_SIDE = 320
PICTURES = 350
"""Of each class, for the tuned layers. Other features use only as many as the SVM takes."""
_LEAST_PICTURES, _MOST_PICTURES = 8, 12_000  # of a class, and of all classes together
_BACKGROUND_FACTOR = 5  # it gets the pictures of so many classes
_PICTURES_TO_A_PORTRAIT = 6
_POSES_OF_A_STRANGER = 3
_LOOK_ALIKE_SHARE = 0.4  # of the strangers have a class's colours, so that colour alone names nothing
_EMPTY_SHARE = 0.15  # of the background's pictures; the rest show a stranger

Examples = Mapping[str, Sequence[ImageSource]]
"""For each class, the paths of meshes or URDFs, and photographs as paths or arrays."""


class Staged(NamedTuple):
    """As `Recognizer.fit_staged` takes them."""

    images: list[np.ndarray]
    owners: list[np.ndarray]
    labels: list[str]
    groups: list[int]


def train_recognizer(
    examples: Examples,
    recognizer: Recognizer | None = None,
    progress: Progress = lambda steps, _: steps,
    pictures: int | None = None,
) -> Recognizer:
    """Fits `recognizer`, by default a `Recognizer()`, to one class or more, and to the class "background".

    A photograph should show its object in the middle. The model expects a picture that the object nearly
    fills; given a mask, it crops to that. `pictures` of each class are staged, and time grows with them.
    """
    recognizer = recognizer or Recognizer()
    _check(examples, pictures)
    features = recognizer.checked_features()
    is_learned = isinstance(features, LearnedFeatures)
    if isinstance(features, LearnedFeatures):
        features.probe(recognizer.device)  # so that a missing extra or a faulty function stops it at once
    is_tuned = not is_learned and features.profile == "robust"
    each = pictures or (PICTURES if is_tuned else STAGED_IMAGES)
    own = pictures or max(each, LEAST_CLASSES * each // len(examples))
    counts = min(own, _MOST_PICTURES // len(examples)), _BACKGROUND_FACTOR * min(each, 2 * PICTURES)
    side, rng = network.SIDE if is_learned else maps.SIDE, np.random.default_rng(recognizer.random_state)
    lessons = staged(examples, *counts, side, rng, progress)
    portraits = (
        _portraits(examples, 1 + min(counts[0], PICTURES) // _PICTURES_TO_A_PORTRAIT, rng) if is_tuned else []
    )
    return recognizer.fit_staged(*lessons, portraits, progress)


def is_model(source: ImageSource) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() in MODEL_SUFFIXES


def staged(
    examples: Examples, each: int, others: int, side: int, rng: np.random.Generator, progress: Progress
) -> Staged:
    """`each` pictures of every class, and `others` of the background. A stranger's share a group."""
    names, listed = sorted([*examples, BACKGROUND]), sorted(examples)
    cast: list[Actor] = []
    strangers: list[Actor] = []
    with turntable(side * 3 // 2) as table:
        for index in progress(range(len(listed)), "Rendering"):
            cut_outs = _cut_outs(examples[listed[index]], each, table, rng)
            cast += [Actor(one, names.index(listed[index])) for one in cut_outs]
        groups = list(range(len(cast)))
        count = round((1 - _EMPTY_SHARE) * others / _POSES_OF_A_STRANGER)
        for index in progress(range(count), "Inventing strangers"):
            like = cast[rng.integers(len(cast))].cut_out
            palette = (
                like[like[..., 3] == like[..., 3].max(), :3] if rng.random() < _LOOK_ALIKE_SHARE else None
            )
            poses = table.cut_outs(stranger(rng, palette), _POSES_OF_A_STRANGER, rng)
            strangers += map(Actor, poses)
            groups += [-1 - index] * len(poses)
    subjects = [*cast, *strangers, *[None] * (others - len(strangers))]
    extras = strangers + cast[:: 1 + len(cast) // len(strangers)]
    result = Staged([], [], [], [*groups, *range(len(groups), len(subjects))])
    for index in progress(range(len(subjects)), "Staging"):
        image, owners = stage(subjects[index], extras, side, rng)
        owners[owners == NOBODY] = names.index(BACKGROUND)
        result.images.append(image)
        result.owners.append(owners)
        result.labels.append(names[cast[index].owner] if index < len(cast) else BACKGROUND)
    return result


def _portraits(examples: Examples, each: int, rng: np.random.Generator) -> list[tuple[int, CutOut]]:
    with turntable(PRINT_SIDE * 5 // 4) as table:
        return [
            (owner, cut_out)
            for owner, name in enumerate(sorted([*examples, BACKGROUND]))
            if name in examples
            for cut_out in _cut_outs(examples[name], each, table, rng)
        ]


def _cut_outs(
    sources: Sequence[ImageSource], count: int, table: Turntable, rng: np.random.Generator
) -> list[CutOut]:
    """Meshes give half and photographs half, if there are both."""
    kinds = [[each for each in sources if is_model(each) == wanted] for wanted in (True, False)]
    found: list[CutOut] = []
    for kind in filter(None, kinds):
        share = -(-count // sum(map(bool, kinds)))
        for index in rng.permutation(len(kind))[:share]:
            source, views = kind[index], -(-share // len(kind))
            if is_model(source):
                found += _rendered(Path(str(source)), views, table, rng)
            else:
                found += _photographed(source, views, table.side, rng)
    return [found[index] for index in np.resize(rng.permutation(len(found)), count)]


def _rendered(path: Path, count: int, table: Turntable, rng: np.random.Generator) -> list[CutOut]:
    check_file(path)
    model = load_object(path)
    views = table.cut_outs(model, count, rng) or table.cut_outs(model, _LEAST_PICTURES, rng)
    if not views:
        raise InputError(f"{path}: nothing of it can be seen from any side. Check the mesh.")
    return views


def _photographed(source: ImageSource, count: int, side: int, rng: np.random.Generator) -> list[CutOut]:
    image = read_image(source, PHOTOGRAPH_SIDE) if isinstance(source, str | Path) else as_rgb(source)
    if (shrink := max(image.shape[:2]) / PHOTOGRAPH_SIDE) > 1:
        width, height = (max(round(length / shrink), 1) for length in image.shape[1::-1])
        image = resize(image, (width, height))
    mask = segment(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cut_outs_of_photograph(image, mask, count, side, rng)


def _check(examples: Examples, pictures: int | None) -> None:
    if not 1 <= len(examples) <= MAX_CLASSES:
        raise InputError(f"Training on meshes takes 1 to {MAX_CLASSES} classes, not {len(examples)}.")
    if pictures is not None and pictures not in range(_LEAST_PICTURES, _MOST_PICTURES + 1):
        raise InputError(f"pictures must be from {_LEAST_PICTURES} to {_MOST_PICTURES}, not {pictures!r}.")
    for name, sources in examples.items():
        if not isinstance(name, str):
            raise InputError(f"A class's name must be text, not {name!r}.")
        if name in (BACKGROUND, UNKNOWN):
            raise InputError(f"'{name}' is the answer for what belongs to no class. Rename that class.")
        if isinstance(sources, str | Path) or not len(sources):
            raise InputError(f"Class '{name}' needs a list of at least one mesh or photograph.")
