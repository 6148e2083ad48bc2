"""A trained recogniser, and its file: an .npz archive of numbers and a JSON header, never a pickle."""

import json
import zipfile
import zlib
from collections.abc import Sequence
from dataclasses import fields, replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, get_args

import numpy as np
from numpy.typing import ArrayLike

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.inputs.writing import whole_file
from fovsim.vision.core.arrays import Profile, check_options
from fovsim.vision.core.cuda.runtime import namespace, to_host
from fovsim.vision.hmax.model import PRESETS, REJECTIONS, Dictionary
from fovsim.vision.hmax.tuned.layers import TunedLayers, shapes
from fovsim.vision.recognition.classifier import Classifier, count_images
from fovsim.vision.recognition.features import ObjectFeatures, object_view
from fovsim.vision.recognition.learned import DINOV2, FUNCTION, HMAX, Choice, LearnedFeatures, stored_features
from fovsim.vision.recognition.prints import LENGTH, PLACES, PRINT_SIDE, Prints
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
    features: ObjectFeatures | LearnedFeatures
    dictionary: Any
    """HMAX's `Dictionary`, or None with learned features."""
    classifier: Classifier
    size_check: SizeCheck | None = None
    prints: Prints | None = None

    def recognize(
        self, images: Images, masks: Masks = None, colour_areas: ArrayLike | None = None, device: str = "cpu"
    ) -> Recognition:
        classes, features, dictionary, classifier, size_check, _ = self
        check_options(features.profile, device)
        count = count_images(images, masks=masks)
        pairs = list(zip(images, [None] * count if masks is None else masks, strict=True))
        probabilities, familiarity = np.empty((count, len(classes))), np.empty(count)
        for start in range(0, count, BATCH):
            batch = slice(start, start + BATCH)
            views = (features.view(image, mask, device) for image, mask in pairs[batch])
            blocks = features.blocks(views, dictionary, device)
            probabilities[batch], familiarity[batch] = classifier.classify(
                blocks, self.prints and partial(_second_look, self.prints, pairs[batch], device)
            )
        familiarity *= [mask is None or bool(namespace(mask).asarray(mask).any()) for _, mask in pairs]
        if size_check and colour_areas is not None:
            familiarity *= size_check.trust(checked_areas(colour_areas, count), probabilities.argmax(axis=1))
        return Recognition(classes[probabilities.argmax(axis=1)], probabilities, familiarity)


def _second_look(prints: Prints, pairs: list, device: str, index: int, classes: list[int]) -> np.ndarray:
    image, mask = pairs[index]
    view = object_view(image, mask, (PRINT_SIDE, PRINT_SIDE), device)
    return prints.support(to_host(view.rgb), classes)


FORMAT = "fovsim-recognizer"
OLDEST_VERSION = 1  # it had only HMAX, without tuned layers or strangers
VERSION = 2  # raise it whenever the features change, since stored vectors would no longer be comparable
MAX_BYTES = 1 << 30
_CLASSIFIER_ARRAYS = [field.name for field in fields(Classifier) if field.type is np.ndarray]
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, OSError, MemoryError, RuntimeError)


def write_model(path: Path, settings: dict[str, Any], model: TrainedModel, overwrite: bool = True) -> None:
    classes, features, dictionary, classifier, size_check, prints = model
    header = {
        "format": FORMAT,
        "version": VERSION,
        "settings": settings,
        "classes": classes.tolist(),
        "profile": features.profile,
        "background": classifier.background,
    }
    arrays = {name: getattr(classifier, name) for name in _CLASSIFIER_ARRAYS}
    if isinstance(features, LearnedFeatures):
        kind = DINOV2 if features.function is None else FUNCTION
        header["features"] = {"kind": kind, "name": features.name, "folder": features.folder}
        arrays["probe"] = features.probe(settings["device"])
    else:
        header["features"] = {"kind": HMAX}
        header |= {
            "hmax": features.hmax.name,
            "rejection": features.hmax.rejection,
            "masked": features.masked,
        }
        arrays["sharpness"] = dictionary.sharpness
        arrays |= {f"prototypes_{index}": each for index, each in enumerate(dictionary.prototypes)}
        if features.tuned:
            arrays |= {f"tuned_{name}": each for name, each in features.tuned._asdict().items()}
    if prints:
        arrays |= {f"print_{name}": each for name, each in prints._asdict().items()}
    if size_check:
        arrays |= {"size_colours": size_check.colours, "size_limits": size_check.limits}
    text = json.dumps(header, default=np.generic.item).encode()
    with whole_file(path, overwrite) as draft, draft.open("wb") as file:
        np.savez(file, header=np.frombuffer(text, np.uint8), **arrays)


def read_model(
    path: Path, features: Choice | None = None, device: str = "cpu"
) -> tuple[dict[str, Any], TrainedModel]:
    """The estimator's settings, and what it has learnt. `features` supplies a function or DINOv2's folder."""
    settings, model, stored, probe = _read(path)
    if probe is not None:
        return settings, model._replace(features=stored_features(path, stored, features, probe, device))
    if features not in (None, HMAX):
        raise InputError(f"{path}: it was trained with the features {HMAX}. Name no others, or train again.")
    return settings, model


def _read(path: Path) -> tuple[dict[str, Any], TrainedModel, dict[str, Any], np.ndarray | None]:
    """Also the file's account of its features, and for learned ones their probe."""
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
            if header["version"] not in range(OLDEST_VERSION, VERSION + 1):
                remedy = "Upgrade fovsim" if header["version"] > VERSION else "Train the model again"
                raise InputError(
                    f"{path}: model format {header['version']}, "
                    f"but this fovsim reads {OLDEST_VERSION} to {VERSION}. "
                    f"{remedy}."
                )
            stored = _checked_account(header)
            array = partial(_checked_array, archive)
            probe = None if stored["kind"] == HMAX else array("probe", None)
            return dict(header["settings"]), _checked_model(header, archive, probe), stored, probe
    except InputError:
        raise
    except PermissionError:
        raise InputError(f"{path}: permission denied. Make it readable.") from None
    except (*_DAMAGE, zipfile.BadZipFile, zlib.error):
        raise InputError(
            f"{path}: not a fovsim model, or damaged. Copy it again, or make one with 'fovsim train'."
        ) from None


def _checked_account(header: dict[str, Any]) -> dict[str, Any]:
    stored = header["features"] if header["version"] > 1 else {"kind": HMAX}
    is_learned = stored["kind"] in (DINOV2, FUNCTION) and isinstance(stored["folder"], str | None)
    if not (stored["kind"] == HMAX or (is_learned and stored["name"] and header["profile"] == "robust")):
        raise ValueError("features")
    return stored


def _checked_array(
    archive: np.lib.npyio.NpzFile, name: str, *shape: int | None, types: tuple = (np.float32, np.float64)
) -> np.ndarray:
    """Every shape is checked, because the compiled kernels do not."""
    values = np.asarray(archive[name])
    sizes = zip(shape, values.shape, strict=True)
    fits = all(size > 0 and wanted in (None, size) for wanted, size in sizes)
    if not (fits and values.dtype in types and np.isfinite(values).all()):
        raise ValueError(name)
    return values


def _checked_model(
    header: dict[str, Any], archive: np.lib.npyio.NpzFile, probe: np.ndarray | None
) -> TrainedModel:
    array, classes = partial(_checked_array, archive), np.array(header["classes"])
    if classes.ndim != 1 or classes.dtype == object or header["profile"] not in get_args(Profile):
        raise ValueError("header")
    features, dictionary, length = (
        _checked_hmax(header, archive) if probe is None else (LearnedFeatures(), None, len(probe))
    )
    vectors, background = array("vectors", None, length), header.get("background")
    if background is not None and not (type(background) is int and 0 <= background < len(classes) > 1):
        raise ValueError("background")
    classifier = Classifier(
        features.profile,
        array("centre", length),
        array("scale", length),
        vectors,
        array("coefficients", len(vectors), len(classes)),
        array("intercepts", len(classes)),
        array("calibration", 2, len(classes)),
        array("threshold"),
        background,
    )
    if classifier.threshold <= 0:
        raise ValueError("threshold")
    size_check = None
    if "size_limits" in archive:
        size_check = SizeCheck(array("size_colours", len(classes), BINS), array("size_limits", len(classes)))
    prints = None
    if "print_places" in archive:
        places = array("print_places", None, PLACES)
        descriptors = array("print_descriptors", len(places), LENGTH, types=(np.uint8,))
        prints = Prints(descriptors, places, array("print_owners", len(places), types=(np.uint16,)))
    return TrainedModel(classes, features, dictionary, classifier, size_check, prints)


def _checked_hmax(
    header: dict[str, Any], archive: np.lib.npyio.NpzFile
) -> tuple[ObjectFeatures, Dictionary, int]:
    """Last, the length of their vector."""
    array = partial(_checked_array, archive)
    hmax, tuned = replace(PRESETS[header["hmax"]], rejection=header["rejection"]), None
    if hmax.rejection not in REJECTIONS:
        raise ValueError("rejection")
    if "tuned_classes" in archive:
        sizes = zip(TunedLayers._fields, shapes(len(header["classes"])), strict=True)
        tuned = TunedLayers(*(array(f"tuned_{name}", *shape) for name, shape in sizes))
    features = ObjectFeatures(header["profile"], hmax, bool(header["masked"]), tuned)
    dictionary = Dictionary(
        [
            array(f"prototypes_{index}", side**2 * hmax.channels, None)
            for index, side in enumerate(hmax.sides)
        ],
        array("sharpness", len(hmax.sides)),
    )
    blank = features.blocks([features.view(np.zeros((8, 8, 3), np.uint8), None)], dictionary)
    return features, dictionary, sum(block.size for block in blank.values())
