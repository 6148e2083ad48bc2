"""Learning from a folder with a sub-folder of photographs or meshes per class, and naming new photographs."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import list_images, read_image
from fovsim.vision.belief import BACKGROUND, UNKNOWN
from fovsim.vision.recognition.classifier import MAX_IMAGES
from fovsim.vision.recognition.model_file import TrainedModel
from fovsim.vision.segmentation.segmenter import segment

if TYPE_CHECKING:
    from fovsim.vision.recognition.recognizer import Recognizer

LONGEST_SIDE = 320
SECOND_CHANCE = 0.75  # a model of whole objects would take some part of most strangers for one
MAX_PHOTOGRAPHS = MAX_IMAGES // 2  # each is learnt twice
Progress = Callable[[range, str], Iterable[int]]
"""Wraps a stage's loop, given its name, as `rich.progress.track` does."""


def _quietly(steps: range, stage: str) -> range:
    return steps


@dataclass
class ClassFolders:
    images: list[np.ndarray] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    meshes: dict[str, list[Path]] = field(default_factory=dict)
    """Of the classes that have any."""

    @property
    def examples(self) -> dict[str, list]:
        """Each class's meshes and photographs."""
        examples: dict[str, list] = {name: list(paths) for name, paths in self.meshes.items()}
        for image, label in zip(self.images, self.labels, strict=True):
            examples.setdefault(label, []).append(image)
        return dict(sorted(examples.items()))


class NamedImage(NamedTuple):
    label: str
    """A class, or "unknown"."""
    reason: str | None
    """Why it is unknown: "empty mask", "unfamiliar" or "background"."""
    probabilities: dict[str, float]
    """Likeliest first. They assume that the object is of a known class."""
    familiarity: float


def read_class_folders(
    folder: Path, pass_over: Callable[[str], object], progress: Progress = _quietly
) -> ClassFolders:
    """Read FOLDER/CLASS/FILE. `pass_over` hears of every entry that is left out, and why."""
    from fovsim.experiments.mesh_folders import find_meshes  # slow to import, and naming does without it

    if not folder.is_dir():
        raise InputError(f"{folder}: no such folder. Give a folder with a sub-folder per class.")
    paths: list[Path] = []
    found = ClassFolders()
    loose_images, entries = list_images(folder)
    for entry in loose_images + entries:
        if not entry.is_dir():
            pass_over(f"{entry}: not in a class's sub-folder.")
            continue
        meshes, companions = find_meshes(entry, pass_over)
        images, strays = ([path for path in each if path not in companions] for each in list_images(entry))
        if meshes:
            found.meshes[entry.name] = meshes
        paths += images
        for stray in strays:
            pass_over(f"{stray}: not an image or a mesh.")
        if not (images or meshes):
            pass_over(f"{entry}: holds no images or meshes.")
    if len(paths) > MAX_PHOTOGRAPHS:
        raise InputError(f"{folder}: {len(paths)} images are too many. Keep at most {MAX_PHOTOGRAPHS}.")
    _check_classes(folder, [path.parent.name for path in paths], found.meshes)
    for index in progress(range(len(paths)), "Reading ") if paths else ():
        try:
            found.images.append(read_image(paths[index], LONGEST_SIDE))
            found.labels.append(paths[index].parent.name)
        except InputError as error:
            pass_over(str(error))
    _check_classes(folder, found.labels, found.meshes)
    return found


def fit_folders(
    recognizer: "Recognizer", folders: ClassFolders, progress: Progress = _quietly
) -> "Recognizer":
    """Learn each photograph whole and masked to the object at its centre, as `name_object` will meet it.

    Meshes, and a class that has no other to differ from, need staged pictures instead.
    """
    if folders.meshes or len(set(folders.labels)) == 1:
        from fovsim.envs.training.examples import train_recognizer

        return train_recognizer(folders.examples, recognizer, progress)
    views: list[tuple[np.ndarray, str, np.ndarray | None, int]] = []
    for index in progress(range(len(folders.images)), "Masking "):
        image, label = folders.images[index], folders.labels[index]
        views += [(image, label, mask, index) for mask in _whole_and_central(image, recognizer.profile)]
    images, labels, masks, groups = zip(*views, strict=True)
    return recognizer.fit(images, labels, masks, groups, lambda steps: progress(steps, "Learning"))


def name_object(
    model: TrainedModel, image: np.ndarray, point: tuple[float, float] | None = None, device: str = "cpu"
) -> NamedImage:
    """Name the object at `point`; without one, the more familiar of the whole picture and its centre."""
    masks: list[np.ndarray | None]
    if point is None:
        masks = _whole_and_central(image, model.features.profile)
    else:
        masks = [segment(image, point, model.features.profile)]
        if not np.any(masks[0]):
            return NamedImage(UNKNOWN, "empty mask", {}, 0.0)
    result = model.recognize([image] * len(masks), masks, device=device)
    if model.classifier.background is not None:
        result.familiarity[1:] *= SECOND_CHANCE
    best = result.familiarity.argmax()
    label, shares = str(result.labels[best]), result.probabilities[best]
    reason = "unfamiliar" if not result.familiar[best] else "background" if label == BACKGROUND else None
    ranked = {str(model.classes[index]): float(shares[index]) for index in np.argsort(-shares)}
    return NamedImage(UNKNOWN if reason else label, reason, ranked, float(result.familiarity[best]))


def _whole_and_central(image: np.ndarray, profile: str) -> list[np.ndarray | None]:
    central = segment(image, (image.shape[1] // 2, image.shape[0] // 2), profile)
    return [None, central] if central.any() else [None]


def _check_classes(folder: Path, labels: list[str], meshes: dict[str, list[Path]]) -> None:
    names, counts = np.unique(labels, return_counts=True)
    if not (labels or meshes):
        raise InputError(
            f"{folder}: found no classes. Give each a sub-folder with its photographs or meshes."
        )
    if not meshes and len(names) > 1 and counts.min() < 2:
        raise InputError(
            f"{folder / names[counts.argmin()]}: only one usable image. A class needs at least two."
        )
