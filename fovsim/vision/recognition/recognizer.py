"""Names the object in a picture: HMAX features, a calibrated RBF SVM, and a measure of familiarity."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from numbers import Integral, Real
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import accuracy_score
from sklearn.utils.validation import check_is_fitted

from fovsim.inputs.errors import InputError, unknown_name
from fovsim.vision.belief import BACKGROUND
from fovsim.vision.core.arrays import check_options
from fovsim.vision.core.cuda.runtime import to_host
from fovsim.vision.core.masked_image import MaskedImage
from fovsim.vision.hmax.model import PRESETS, REJECTIONS, Hmax, learn_dictionary
from fovsim.vision.hmax.tuned.learning import cell_classes, learn_layers
from fovsim.vision.hmax.tuned.maps import input_maps
from fovsim.vision.recognition import model_file
from fovsim.vision.recognition.classifier import (
    MAX_IMAGES,
    Blocks,
    balanced_subset,
    count_images,
    fit_against_strangers,
    fit_classifier,
    number_groups,
    number_labels,
)
from fovsim.vision.recognition.features import ObjectFeatures
from fovsim.vision.recognition.learned import HMAX, Choice, LearnedFeatures, chosen_features
from fovsim.vision.recognition.model_file import Images, Masks, Recognition, TrainedModel
from fovsim.vision.recognition.prints import learn_prints
from fovsim.vision.size_check import checked_areas, fit_size_check

DICTIONARY_IMAGES = 300
STAGED_IMAGES = 160  # of each class, for the SVM; the tuned layers learn from all
STAGED_STRANGERS = 900
LEAST_CLASSES = 3  # fewer share the images of so many, or the strangers would outweigh them


class Recognizer(ClassifierMixin, BaseEstimator):
    """A scikit-learn classifier of images, which may be of any sizes and may each have an object mask.

    Args:
        profile: "paper" is grey HMAX on the whole frame. "robust" crops to the mask and adds colour,
            texture and edge histograms.
        device: with "cuda", HMAX runs on the GPU, and images and masks may be CuPy arrays. The histograms and
            the SVM run on the host, so results are NumPy arrays. A model serves on either device.
        features: "hmax"; "dinov2", or a folder with its weights; or a function from uint8 pictures
            (n, 168, 168, 3) on the device to vectors (n, values). All but "hmax" need `robust`.
        hmax: "classic", "modified" or "colour"; by default "modified" for `paper`, "colour" for `robust`.
        rejection: how uninformative templates are dropped: "range", "entropy" or "none".
        layout_weight: under `robust`, from 0 (colour and texture decide, in any pose) to 1 (the layout of
            edges decides, in any colour). The first suits particular objects, the second categories. By
            default the training set chooses.
        novelty_rate: the share of held-out training images that would be called unfamiliar. By
            default 1% for `paper`; for `robust` 10%, or fewer where those would still be clear matches.
            A class named "background" is left out of this count.
        random_state: seeds the dictionary. Prediction is not random.

    `paper` sees the whole frame, grey, at 320×240. Its "modified" HMAX has 16 orientation-free separable
    Gabors, templates sampled inside the mask, an L1 response, and up to 1,000 of the classes' most
    significant templates. The SVM has the hinge loss and a Platt sigmoid per class. Familiarity is the kernel
    to the nearest training image.

    `robust` sees the square round the mask at 96×96. Its "colour" HMAX is the same on two bands, with pooled
    colour channels and up to 256 templates. The SVM is least squares, whose held-out margins need no
    refitting, with one softmax slope. Familiarity is that kernel times the winning margin. Its threshold
    stays between 0.2 and 0.5 of a perfect match, unless `novelty_rate` is given.

    "classic" HMAX, under `paper`, is the baseline of Serre et al.: 64 oriented filters, every template, a
    Gaussian response and a random dictionary.
    """

    def __init__(
        self,
        profile: str = "robust",
        device: str = "cpu",
        *,
        features: Choice = HMAX,
        hmax: str | None = None,
        rejection: str = "range",
        layout_weight: float | None = None,
        novelty_rate: float | None = None,
        random_state: int | None = 0,
    ) -> None:
        self.profile = profile
        self.device = device
        self.features = features
        self.hmax = hmax
        self.rejection = rejection
        self.layout_weight = layout_weight
        self.novelty_rate = novelty_rate
        self.random_state = random_state

    def fit(
        self,
        images: Images,
        labels: Sequence | np.ndarray,
        masks: Masks = None,
        groups: Sequence | np.ndarray | None = None,
        progress: Callable[[range], Iterable[int]] = iter,
        colour_areas: ArrayLike | None = None,
    ) -> Self:
        """Learn from at least two images of each of at least two classes.

        `groups` names each image's scene, so that calibration does not count near-duplicates as held out.
        `progress` wraps the loop over the images, as `rich.progress.track` does.
        `colour_areas` has a row from `size_check.colour_areas` for each image, where the scale is known.
        """
        features = self.checked_features()
        count = count_images(images, labels=labels, masks=masks, groups=groups)
        names, classes = number_labels(labels)
        scenes = number_groups(groups, names, classes)
        areas = None if colour_areas is None else checked_areas(colour_areas, count)
        masks = [None] * count if masks is None else list(masks)
        if isinstance(features, ObjectFeatures):
            features = replace(features, masked=any(mask is not None for mask in masks))
        dictionary, blocks = self._described(features, list(images), masks, classes, progress)
        is_object = names.astype(str) != BACKGROUND
        classifier = fit_classifier(
            self.profile, blocks, classes, scenes, is_object, self.layout_weight, self.novelty_rate
        )
        size_check = None if areas is None else fit_size_check(areas, classes, is_object)
        self.model_ = TrainedModel(names, features, dictionary, classifier, size_check)
        return self

    def fit_staged(
        self,
        images: Sequence[np.ndarray],
        owners: Sequence[np.ndarray],
        labels: Sequence[str],
        groups: Sequence[int],
        portraits: Sequence[tuple[int, np.ndarray]] = (),
        progress: Callable[[range, str], Iterable[int]] = lambda steps, _: steps,
    ) -> Self:
        """Learn from the pictures that `fovsim.envs.training` stages, strangers labelled "background".

        `owners` has each pixel's class, by its place among the sorted labels. `portraits` are RGBA pictures
        of the classes alone, for their print.
        """
        features = self.checked_features()
        names, classes = np.unique(labels, return_inverse=True)
        background, rng = names.tolist().index(BACKGROUND), np.random.default_rng(self.random_state)
        each = max(STAGED_IMAGES, LEAST_CLASSES * STAGED_IMAGES // (len(names) - 1))
        most = [min(each, MAX_IMAGES // (2 * len(names)))] * len(names)
        most[background] = STAGED_STRANGERS
        kept = np.hstack([rng.permutation(np.flatnonzero(classes == i))[:n] for i, n in enumerate(most)])
        chosen, scenes = [images[index] for index in kept], np.asarray(groups)[kept]

        def learning(steps: range) -> Iterable[int]:
            return progress(steps, "Learning")

        if self.profile == "paper":
            return self.fit(chosen, names[classes[kept]], groups=scenes, progress=learning)
        if isinstance(features, ObjectFeatures):
            views = (features.view(image, None, self.device) for image in images)
            maps = np.stack([input_maps(to_host(view.rgb)).astype(np.float16) for view in views])
            cells = np.stack([cell_classes(pixels) for pixels in owners])
            tuned = learn_layers(maps, classes, cells, rng, lambda steps: progress(steps, "Tuning"))
            features = replace(features, tuned=tuned)
        dictionary, blocks = self._described(features, chosen, [None] * len(kept), classes[kept], learning)
        classifier = fit_against_strangers(
            blocks, classes[kept], scenes, background, self.layout_weight, self.novelty_rate
        )
        prints = (
            learn_prints(portraits[index] for index in progress(range(len(portraits)), "Reading print"))
            if portraits
            else None
        )
        self.model_ = TrainedModel(names, features, dictionary, classifier, prints=prints)
        return self

    def _described(
        self,
        features: ObjectFeatures | LearnedFeatures,
        images: list,
        masks: list,
        classes: np.ndarray,
        progress: Callable[[range], Iterable[int]],
    ) -> tuple[Any, Blocks]:
        """HMAX's dictionary, if it is used, and the images' features."""

        def views(indices: Iterable[int]) -> Iterable[MaskedImage]:
            return (features.view(images[index], masks[index], self.device) for index in indices)

        dictionary: Any = None
        if isinstance(features, ObjectFeatures):
            rng = np.random.default_rng(self.random_state)
            subset = balanced_subset(classes, DICTIONARY_IMAGES, rng)
            bands = features.bands(views(subset), self.device)
            dictionary = learn_dictionary(features.hmax, bands, classes[subset], rng)
        return dictionary, features.blocks(views(progress(range(len(images)))), dictionary, self.device)

    @property
    def classes_(self) -> np.ndarray:
        return self.model_.classes

    def recognize(
        self, images: Images, masks: Masks = None, colour_areas: ArrayLike | None = None
    ) -> Recognition:
        """Labels, probabilities and familiarity from one pass over the images."""
        check_is_fitted(self)
        return self.model_.recognize(images, masks, colour_areas, self.device)

    def predict(self, images: Images, masks: Masks = None) -> np.ndarray:
        """The likeliest known class of each image, however unfamiliar it is."""
        return self.recognize(images, masks).labels

    def predict_proba(self, images: Images, masks: Masks = None) -> np.ndarray:
        return self.recognize(images, masks).probabilities

    def is_familiar(self, images: Images, masks: Masks = None) -> np.ndarray:
        return self.recognize(images, masks).familiar

    def score(
        self,
        images: Images,
        labels: Sequence | np.ndarray,
        sample_weight: np.ndarray | None = None,
        masks: Masks = None,
    ) -> float:
        return accuracy_score(labels, self.predict(images, masks), sample_weight=sample_weight)

    def save(self, path: str | Path, overwrite: bool = True) -> None:
        """Write a model file. An existing one is replaced only once the new one is complete."""
        check_is_fitted(self)
        settings = self.get_params(deep=False)
        del settings["features"]  # the model has its own account of them
        model_file.write_model(Path(path), settings, self.model_, overwrite)

    @classmethod
    def load(cls, path: str | Path, device: str = "cpu", features: Choice | None = None) -> Self:
        """A model trained with a function needs it again as `features`, which may also be DINOv2's folder."""
        check_options("robust", device)
        settings, model = model_file.read_model(Path(path), features, device)
        used = model.features
        features = used.function or used.folder or used.name if isinstance(used, LearnedFeatures) else HMAX
        recognizer = cls()
        recognizer.set_params(
            **{name: settings.get(name) for name in recognizer.get_params()}
            | {"device": device, "features": features}
        )
        try:
            recognizer.checked_features()
        except InputError as error:
            raise InputError(f"{path}: damaged settings. {error}") from None
        recognizer.model_ = model
        return recognizer

    def checked_features(self) -> ObjectFeatures | LearnedFeatures:
        """Those that training starts from, once every setting is known to be valid."""
        hmax, learned = self._checked_hmax(), chosen_features(self.features)
        if learned and self.profile == "paper":
            raise InputError(f"The profile 'paper' is HMAX alone. For {learned.name}, use 'robust'.")
        return learned or ObjectFeatures(self.profile, hmax, masked=False)

    def _checked_hmax(self) -> Hmax:
        check_options(self.profile, self.device)
        name = self.hmax or ("modified" if self.profile == "paper" else "colour")
        if name not in list(PRESETS):
            raise unknown_name("hmax", name, PRESETS)
        if self.rejection not in REJECTIONS:
            raise unknown_name("rejection", self.rejection, REJECTIONS)
        for field, share in (("layout_weight", self.layout_weight), ("novelty_rate", self.novelty_rate)):
            if share is not None and not (isinstance(share, Real) and 0 <= float(share) <= 1):
                raise InputError(f"{field} must be a number from 0 to 1, not {share!r}.")
        seed = self.random_state
        if not (seed is None or (isinstance(seed, Integral) and seed >= 0)):
            raise InputError(f"random_state must be None or a whole number from 0, not {seed!r}.")
        return replace(PRESETS[name], rejection=self.rejection)
