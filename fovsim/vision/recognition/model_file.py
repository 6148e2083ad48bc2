"""A trained recogniser, and its file: an .npz archive of numbers and a JSON header, never a pickle."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.inputs.writing import whole_file
from fovsim.vision.core.arrays import Profile, check_options
from fovsim.vision.core.cuda.runtime import namespace
from fovsim.vision.hmax.model import PRESETS, REJECTIONS, Dictionary
from fovsim.vision.recognition.classifier import Classifier, count_images
from fovsim.vision.recognition.features import ObjectFeatures
from fovsim.vision.size_check import BINS, SizeCheck, checked_areas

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


class TrainedModel(NamedTuple):
    """Its arrays are all on the host, so it serves on either device."""

    classes: np.ndarray
    features: ObjectFeatures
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


FORMAT = "fovsim-recognizer"
VERSION = 1  # raise it whenever the features change, since stored vectors would no longer be comparable
MAX_BYTES = 1 << 30
_CLASSIFIER_ARRAYS = [field.name for field in fields(Classifier) if field.name != "profile"]
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, OSError, MemoryError, RuntimeError)


def write_model(path: Path, settings: dict[str, Any], model: TrainedModel, overwrite: bool = True) -> None:
    classes, features, dictionary, classifier, size_check = model
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "classes": classes.tolist(),
        "profile": features.profile,
        "hmax": features.hmax.name,
        "rejection": features.hmax.rejection,
        "masked": features.masked,
    }
    arrays = {name: getattr(classifier, name) for name in _CLASSIFIER_ARRAYS}
    arrays |= {f"prototypes_{index}": each for index, each in enumerate(dictionary.prototypes)}
    if size_check:
        arrays |= {"size_colours": size_check.colours, "size_limits": size_check.limits}
    text = json.dumps(header, default=np.generic.item).encode()
    with whole_file(path, overwrite) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(text, np.uint8), sharpness=dictionary.sharpness, **arrays)


def read_model(path: Path) -> tuple[dict[str, Any], TrainedModel]:
    """The estimator's settings, and what it has learnt."""
    if not path.is_file():
        raise InputError(f"{path}: no such file. Make a model with 'fovsim train'.")
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            unpacked = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            if unpacked > MAX_BYTES:
                raise InputError(
                    f"{path}: unpacks to over {MAX_BYTES >> 20} MiB, more than any fovsim model."
                )
            if zipfile.ZipFile(file).testzip():  # NumPy would parse a member before its checksum is known
                raise ValueError("damaged")
            header = json.loads(bytes(archive["header"]))
            if header["format"] != FORMAT:
                raise ValueError("another format")
            if header["version"] != VERSION:
                remedy = "Upgrade fovsim" if header["version"] > VERSION else "Train the model again"
                raise InputError(
                    f"{path}: model format {header['version']}, but this fovsim reads {VERSION}. {remedy}."
                )
            return dict(header["settings"]), _checked_model(header, archive)
    except InputError:
        raise
    except PermissionError:
        raise InputError(f"{path}: permission denied. Make it readable.") from None
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path}: not a fovsim model, or damaged. Copy it again, or make one with 'fovsim train'."
        ) from None


def _checked_model(header: dict[str, Any], archive: np.lib.npyio.NpzFile) -> TrainedModel:
    """Checks every shape, because the compiled kernels do not."""

    def array(name: str, *shape: int | None) -> np.ndarray:
        values = np.asarray(archive[name])
        sizes = zip(shape, values.shape, strict=True)
        fits = all(size > 0 and wanted in (None, size) for wanted, size in sizes)
        if not (fits and values.dtype in (np.float32, np.float64) and np.isfinite(values).all()):
            raise ValueError(name)
        return values

    classes, hmax = (
        np.array(header["classes"]),
        replace(PRESETS[header["hmax"]], rejection=header["rejection"]),
    )
    if classes.ndim != 1 or classes.dtype == object or hmax.rejection not in REJECTIONS:
        raise ValueError("header")
    if header["profile"] not in get_args(Profile):
        raise ValueError("profile")
    features = ObjectFeatures(header["profile"], hmax, bool(header["masked"]))
    dictionary = Dictionary(
        [
            array(f"prototypes_{index}", side**2 * hmax.channels, None)
            for index, side in enumerate(hmax.sides)
        ],
        array("sharpness", len(hmax.sides)),
    )
    blank = features.blocks([features.view(np.zeros((8, 8, 3), np.uint8), None)], dictionary)
    length = sum(block.size for block in blank.values())
    vectors = array("vectors", None, length)
    classifier = Classifier(
        features.profile,
        array("centre", length),
        array("scale", length),
        vectors,
        array("coefficients", len(vectors), len(classes)),
        array("intercepts", len(classes)),
        array("calibration", 2, len(classes)),
        array("threshold"),
    )
    if classifier.threshold <= 0:
        raise ValueError("threshold")
    size_check = None
    if "size_limits" in archive:
        size_check = SizeCheck(array("size_colours", len(classes), BINS), array("size_limits", len(classes)))
    return TrainedModel(classes, features, dictionary, classifier, size_check)
