"""From meshes and photographs of each class to staged training pictures, and to a recogniser."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from fovsim.envs.settings import Progress
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource, as_rgb, read_image
from fovsim.sim.models.mesh_files import MESH_SUFFIXES
from fovsim.sim.studio.cut_outs import CutOut, Turntable, cut_out, load_object, turntable
from fovsim.sim.studio.props import stranger
from fovsim.sim.studio.staging import NOBODY, Actor, Shot, stage
from fovsim.vision.belief import BACKGROUND, UNKNOWN
from fovsim.vision.recognition.recognizer import Recognizer
from fovsim.vision.segmentation.segmenter import segment

RECIPE = 1  # raise it whenever the same examples would give another model
MODEL_SUFFIXES = (*MESH_SUFFIXES, ".urdf")
MAX_CLASSES = 100
_PHOTOGRAPH_SIDE = 320
_POSES_OF_A_STRANGER = 4
_EMPTY_SHARE = 0.15  # of the background's pictures; the rest show a stranger

Examples = Mapping[str, Sequence[ImageSource]]
"""For each class, the paths of meshes or URDFs, and photographs as paths or arrays."""


class Staged(NamedTuple):
    shots: list[Shot]
    labels: list[str]


def train_recognizer(
    examples: Examples, recognizer: Recognizer | None = None, progress: Progress = lambda steps, _: steps
) -> Recognizer:
    """Fits `recognizer`, by default a `Recognizer()`, to one class or more, and to the class "background".

    A photograph should show its object in the middle. The model expects a picture that the object nearly
    fills; given a mask, it crops to that.
    """
    recognizer = recognizer or Recognizer()
    rng = np.random.default_rng(recognizer.random_state)
    each = min(200, 3000 // len(examples or [0]))
    shots, labels = staged(examples, each, 600, 96, rng, progress)
    images = [shot.image for shot in shots]
    return recognizer.fit(images, labels, progress=lambda steps: progress(steps, "Learning"))


def is_model(source: ImageSource) -> bool:
    return isinstance(source, str | Path) and Path(source).suffix.lower() in MODEL_SUFFIXES


def staged(
    examples: Examples, each: int, others: int, side: int, rng: np.random.Generator, progress: Progress
) -> Staged:
    """`each` pictures of every class, and `others` of the background. Owners count the sorted classes."""
    _check(examples)
    names = sorted(examples)
    cast: list[Actor] = []
    with turntable(side * 3 // 2) as table:
        for index in progress(range(len(names)), "Rendering"):
            cast += [Actor(one, index) for one in _cut_outs(examples[names[index]], each, table, rng)]
        strangers: list[Actor] = []
        while len(strangers) < (1 - _EMPTY_SHARE) * others:
            strangers += map(Actor, table.cut_outs(stranger(rng), _POSES_OF_A_STRANGER, rng))
    subjects = [*cast, *strangers, *[None] * (others - len(strangers))]
    extras = strangers + cast[:: 1 + len(cast) // len(strangers)] if len(names) > 1 else strangers
    shots = [stage(subjects[index], extras, side, rng) for index in progress(range(len(subjects)), "Staging")]
    return Staged(
        shots, [names[one.owner] if one and one.owner != NOBODY else BACKGROUND for one in subjects]
    )


def _cut_outs(
    sources: Sequence[ImageSource], count: int, table: Turntable, rng: np.random.Generator
) -> list[CutOut]:
    found: list[CutOut] = []
    for source in sources:
        if is_model(source):
            path = Path(str(source))
            views = table.cut_outs(load_object(path), -(-count // len(sources)), rng)
            if not views:
                raise InputError(f"{path}: nothing of it can be seen from any side. Check the mesh.")
            found += views
        else:
            found += [_central_object(source)] * -(-count // len(sources))
    return [found[index] for index in np.resize(rng.permutation(len(found)), count)]


def _central_object(source: ImageSource) -> CutOut:
    image = read_image(source, _PHOTOGRAPH_SIDE) if isinstance(source, str | Path) else as_rgb(source)
    mask = segment(image, (image.shape[1] // 2, image.shape[0] // 2))
    return cut_out(image, mask) if mask.any() else cv2.cvtColor(image, cv2.COLOR_RGB2RGBA)


def _check(examples: Examples) -> None:
    if not 1 <= len(examples) <= MAX_CLASSES:
        raise InputError(f"Training takes 1 to {MAX_CLASSES} classes, not {len(examples)}.")
    for name, sources in examples.items():
        if name in (BACKGROUND, UNKNOWN):
            raise InputError(f"'{name}' is the answer for what belongs to no class. Rename that class.")
        if isinstance(sources, str | Path) or not len(sources):
            raise InputError(f"Class '{name}' needs a list of at least one mesh or photograph.")
