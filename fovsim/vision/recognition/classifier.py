"""From feature vectors to class probabilities and familiarity."""

from collections.abc import Callable, Sequence, Sized
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from fovsim.inputs.errors import InputError
from fovsim.vision.core.cuda.runtime import namespace
from fovsim.vision.recognition import svm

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


BLOCK_WEIGHTS = {
    "hmax": 0.2,
    "colours": 0.12,
    "edge_colours": 0.18,
    "texture": 0.32,
    "rings": 0.09,
    "coarse_layout": 0.09,
}
TUNED_WEIGHTS = {"tuned": 0.2, "tuned_classes": 0.5}
LAYOUT_WEIGHTS = (0.1, 0.85)
LAYOUT_ACCURACIES = (0.7, 0.95)
SMALLEST_VARIANCE = 0.01
NOVELTY_RATES = {"paper": 0.01, "robust": 0.1}
THRESHOLD_BOUNDS = (0.2, 0.5)
BACKGROUND_WEIGHT = 0.5  # of its margin counts against every class
STRANGER_RATE = 0.02  # of the held-out pictures of drawn strangers would be given a name
LEAST_MARGIN = 0.38  # real strangers come nearer to a class than drawn ones do
LEAST_LEARNED_MARGIN = 0.44  # a pretrained network gives real pictures larger margins, strangers too
HOPELESS_MARGIN = -0.1
STAGED_RIDGE = 0.1  # a staged picture may hide what tells its class, so it is not fitted exactly

Blocks = dict[str, np.ndarray]
"""Named features, each (images, values)."""
SecondLook = Callable[[int, list[int]], np.ndarray]
"""From the numbers of a doubtful image and of its likeliest classes, to more margin for each class."""


@dataclass(frozen=True, eq=False)
class Classifier:
    """An RBF SVM with the kernel exp(−‖x − x'‖²), where x = (features − centre)·scale."""

    profile: str
    centre: np.ndarray
    scale: np.ndarray
    vectors: np.ndarray
    """(n, values): the training images' x."""
    coefficients: np.ndarray
    intercepts: np.ndarray
    calibration: np.ndarray
    """(2, classes): the slope and offset from margin to logit."""
    threshold: np.ndarray
    """The score at which familiarity is 1."""
    background: int | None = None
    """If strangers were learnt, their class, whose margin is always the threshold."""

    def classify(
        self, blocks: Blocks, second_look: SecondLook | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Probabilities (images, classes) and familiarity (images,)."""
        points = (_join(blocks) - self.centre) * self.scale
        kernel = np.exp(-_squared_distances(points, self.vectors, self._squared_norms))
        margins = kernel @ self.coefficients + self.intercepts
        if second_look:
            self._settle_doubts(margins, second_look)
        logits = margins * self.calibration[0] + self.calibration[1]
        probabilities = special.softmax(
            special.log_expit(logits) if self.profile == "paper" else logits, axis=1
        )
        if self.background is not None:
            return probabilities, _best_margin(margins, self.background).clip(0) / self.threshold
        return probabilities, _known_score(self.profile, margins, kernel.max(axis=1)) / self.threshold

    def _settle_doubts(self, margins: np.ndarray, second_look: SecondLook) -> None:
        for image, row in enumerate(margins):
            if row.max() <= self.threshold:
                ranked = [int(each) for each in np.argsort(-row) if each != self.background]
                if hopeful := [each for each in ranked[:2] if row[each] > HOPELESS_MARGIN]:
                    row[hopeful] += second_look(image, hopeful)

    @cached_property
    def _squared_norms(self) -> np.ndarray:
        return (self.vectors**2).sum(axis=1)


def fit_classifier(
    profile: str,
    blocks: Blocks,
    classes: np.ndarray,
    groups: np.ndarray,
    is_object: np.ndarray,
    layout_weight: float | None,
    novelty_rate: float | None,
) -> Classifier:
    """`classes` and `groups` number the images from 0. Calibration and novelty rest on held-out groups.

    `is_object` is false for a background class, which is too varied to set the standard of familiarity.
    """
    features, targets = _join(blocks), classes[:, None] == np.arange(classes.max() + 1)
    centre = features.mean(axis=0)
    if profile == "paper":
        scale = 1 / ((features.std(axis=0) + 1e-6) * features.shape[1] ** 0.5)
    else:
        if layout_weight is None:
            layout_weight = choose_layout_weight(blocks, targets, groups) if "layout" in blocks else 0
        scale = _block_scale(blocks, layout_weight)
    vectors = (features - centre) * scale
    kernel = _kernel(vectors)
    solution = (svm.hinge_svm if profile == "paper" else svm.least_squares_svm)(kernel, targets, groups)
    calibration = (svm.fit_sigmoids if profile == "paper" else svm.fit_softmax)(solution.held_out, targets)
    nearest = kernel.max(axis=1, where=groups[:, None] != groups, initial=0)
    scores = _known_score(profile, solution.held_out, nearest)
    counted = is_object[classes]
    if profile == "robust":
        counted &= solution.held_out.argmax(axis=1) == classes
    rate = NOVELTY_RATES[profile] if novelty_rate is None else novelty_rate
    threshold = max(np.quantile(scores[counted] if counted.any() else scores, rate), 1e-6)
    if profile == "robust" and novelty_rate is None:
        # Near-duplicates make held-out scores too good, and a handful of images makes them erratic.
        threshold = np.clip(threshold, *THRESHOLD_BOUNDS)
    return Classifier(profile, centre, scale, vectors, *solution[:2], calibration, np.asarray(threshold))


def fit_against_strangers(
    blocks: Blocks,
    classes: np.ndarray,
    groups: np.ndarray,
    background: int,
    layout_weight: float | None,
    novelty_rate: float | None,
) -> Classifier:
    """A `robust` classifier for staged pictures, whose class `background` shows strangers.

    No real picture is as near to the renders as they are to each other, so nearness would call them all
    unknown. Familiarity is the winning margin alone, against those that held-out strangers reach.
    """
    features, targets = _join(blocks), classes[:, None] == np.arange(classes.max() + 1)
    centre = features.mean(axis=0)
    scale = _block_scale(blocks, LAYOUT_WEIGHTS[0] if layout_weight is None else layout_weight)
    vectors = (features - centre) * scale
    coefficients, intercepts, held_out = svm.least_squares_svm(
        _kernel(vectors), targets, groups, STAGED_RIDGE
    )
    for each in (coefficients, held_out):
        each -= BACKGROUND_WEIGHT * each[:, [background]]
    scores, is_stranger = _best_margin(held_out, background), targets[:, background]
    if novelty_rate is None:
        least = LEAST_LEARNED_MARGIN if "learned" in blocks else LEAST_MARGIN
        threshold = max(np.quantile(scores[is_stranger], 1 - STRANGER_RATE), least)
    else:
        threshold = max(np.quantile(scores[~is_stranger], novelty_rate), 1e-6)
    coefficients[:, background] = 0
    intercepts[background] = held_out[:, background] = threshold
    calibration = svm.fit_softmax(held_out, targets)
    return Classifier(
        "robust",
        centre,
        scale,
        vectors,
        coefficients,
        intercepts,
        calibration,
        np.asarray(threshold),
        background,
    )


def choose_layout_weight(blocks: Blocks, targets: np.ndarray, groups: np.ndarray) -> float:
    """Lean on the layout of edges as far as it alone names held-out images.

    Layout carries over to new members of a category, whose colours differ. It fails when poses vary more
    than the training set covers; colour and texture do not.
    """
    features = _join(blocks)
    features -= features.mean(axis=0)

    def accuracy(weight: float) -> float:
        scale = _block_scale(blocks, weight)
        solution = svm.least_squares_svm(_kernel((features * scale)[:, scale > 0]), targets, groups)
        right = np.sum(solution.held_out.argmax(axis=1) == targets.argmax(axis=1))
        return right / (len(targets) + targets.shape[1])  # one more miss per class: a few views prove little

    least, weight = LAYOUT_WEIGHTS[0], float(np.interp(accuracy(1), LAYOUT_ACCURACIES, LAYOUT_WEIGHTS))
    return weight if weight == least or accuracy(weight) >= accuracy(least) - 0.005 else least


def _known_score(profile: str, margins: np.ndarray, nearest: np.ndarray) -> np.ndarray:
    """The kernel to the nearest training image; `robust` also asks for a clear margin."""
    return nearest if profile == "paper" else margins.max(axis=1).clip(0) * nearest


def _best_margin(margins: np.ndarray, background: int) -> np.ndarray:
    return np.delete(margins, background, axis=1).max(axis=1)


def _block_scale(blocks: Blocks, layout_weight: float) -> np.ndarray:
    """Gives each block its weight as its share of the mean squared distance between images, which is 1."""
    weights = {name: (1 - layout_weight) * weight for name, weight in BLOCK_WEIGHTS.items()}
    weights["layout"] = layout_weight
    if "tuned" in blocks:
        rest = 1 - sum(TUNED_WEIGHTS.values())
        weights = {name: rest * weight for name, weight in weights.items()} | TUNED_WEIGHTS
    weights["learned"] = 1
    least = 1e-20 if "learned" in blocks else SMALLEST_VARIANCE  # a user's vectors may be in any units
    variances = {name: max(block.var(axis=0).sum(), least) for name, block in blocks.items()}
    scales = [(weights[name] / (2 * variances[name])) ** 0.5 for name in blocks]
    return np.repeat(scales, [block.shape[1] for block in blocks.values()]).astype(np.float32)


def _join(blocks: Blocks) -> np.ndarray:
    return np.hstack(list(blocks.values()))


def _kernel(vectors: np.ndarray) -> np.ndarray:
    return np.exp(-_squared_distances(vectors, vectors, (vectors**2).sum(axis=1)))


def _squared_distances(points: np.ndarray, vectors: np.ndarray, squared_norms: np.ndarray) -> np.ndarray:
    distances = points @ vectors.T
    distances *= -2
    distances += squared_norms
    distances += (points**2).sum(axis=1)[:, None]
    return np.maximum(distances, 0, out=distances)
