"""Checking and numbering the labels and groups of a training set."""

from collections.abc import Sequence, Sized

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.vision.gpu.runtime import namespace

MAX_IMAGES = 12_000  # the SVM holds matrices of images × images


def count_images(images: Sized, **per_image: Sized | None) -> int:
    """The number of images, which every other list that is given must match."""
    one_array = isinstance(images, namespace(images).ndarray) and (
        (images.ndim == 2 and images.dtype != object) or (images.ndim == 3 and images.shape[2] in (1, 3, 4))
    )
    if one_array or isinstance(images, str) or not isinstance(images, Sized):
        raise InputError("Pass a list of images. For one image, write [image].")
    for name, values in per_image.items():
        if values is not None and not (isinstance(values, Sized) and len(values) == len(images)):
            raise InputError(f"{name} must be a list with one entry for each of the {len(images)} images.")
    return len(images)


def number_labels(labels: Sequence | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The sorted class names, and each image's place among them."""
    from sklearn.utils.multiclass import type_of_target  # slow to import, and naming does without it

    labels = np.asarray(labels)
    if labels.size > MAX_IMAGES:
        raise InputError(f"{labels.size} images are too many to train on. Use at most {MAX_IMAGES}.")
    if labels.dtype == object:
        labels = np.array(labels.tolist())
    if labels.ndim != 1 or labels.dtype == object or type_of_target(labels) not in ("binary", "multiclass"):
        raise InputError("labels must hold one name or whole number for each image.")
    names, classes = np.unique(labels, return_inverse=True)
    if len(names) < 2:
        raise InputError(f"Training needs at least two classes, but found {names.tolist()}. Add another.")
    return names, classes


def number_groups(groups: Sequence | np.ndarray | None, names: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Each image's group number; by default its own. Every class must survive leaving a group out."""
    numbers = np.arange(len(classes)) if groups is None else np.unique(groups, return_inverse=True)[1]
    for index, name in enumerate(names):
        if len(np.unique(numbers[classes == index])) < 2:
            unit = "image" if groups is None else "group"
            raise InputError(f"Class '{name}' has only one {unit}. Give every class at least two.")
    return numbers


def balanced_subset(classes: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """About `size` indices, shared equally among the classes, but four of each if it has as many."""
    members = [np.flatnonzero(classes == index) for index in range(classes.max() + 1)]
    return np.concatenate([rng.permutation(each)[: max(size // len(members), 4)] for each in members])
