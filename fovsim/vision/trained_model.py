"""What a recogniser has learnt, and naming images with it, without the slow import of scikit-learn."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.images import ImageSource
from fovsim.vision.classifier import Classifier
from fovsim.vision.gpu.runtime import namespace
from fovsim.vision.hmax.model import Dictionary
from fovsim.vision.object_features import Features
from fovsim.vision.options import check_options
from fovsim.vision.size_check import SizeCheck, checked_areas
from fovsim.vision.training_labels import count_images

BATCH = 512

Images = Sequence[ImageSource] | np.ndarray
Masks = Sequence[np.ndarray | None] | np.ndarray | None


class Recognition(NamedTuple):
    """One row per image."""

    labels: np.ndarray
    probabilities: np.ndarray
    """(images, classes), in the order of `classes_`."""
    familiarity: np.ndarray
    """Below 1 for an image unlike the training set, and 0 for an empty mask."""

    @property
    def familiar(self) -> np.ndarray:
        return self.familiarity >= 1


class Model(NamedTuple):
    """Its arrays are all on the host, so it serves on either device."""

    classes: np.ndarray
    features: Features
    dictionary: Dictionary
    classifier: Classifier
    size_check: SizeCheck | None = None

    def recognize(
        self, images: Images, masks: Masks = None, colour_areas: ArrayLike | None = None, device: str = "cpu"
    ) -> Recognition:
        classes, features, dictionary, classifier, size_check = self
        check_options(features.profile, device)
        count = count_images(images, masks=masks)
        pairs = list(zip(images, [None] * count if masks is None else masks, strict=True))
        probabilities, familiarity = np.empty((count, len(classes))), np.empty(count)
        for start in range(0, count, BATCH):
            batch = slice(start, start + BATCH)
            views = (features.view(image, mask, device) for image, mask in pairs[batch])
            blocks = features.blocks(views, dictionary, device)
            probabilities[batch], familiarity[batch] = classifier.classify(blocks)
        familiarity *= [mask is None or bool(namespace(mask).asarray(mask).any()) for _, mask in pairs]
        if size_check and colour_areas is not None:
            familiarity *= size_check.trust(checked_areas(colour_areas, count), probabilities.argmax(axis=1))
        return Recognition(classes[probabilities.argmax(axis=1)], probabilities, familiarity)
