"""The model file: a NumPy .npz archive of number arrays and one JSON header. It holds no pickle."""

import json
import secrets
import zipfile
import zlib
from contextlib import suppress
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, get_args

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.vision.classifier import Classifier
from fovsim.vision.hmax.model import PRESETS, REJECTIONS, Dictionary
from fovsim.vision.object_features import Features
from fovsim.vision.options import Profile
from fovsim.vision.size_check import BINS, SizeCheck
from fovsim.vision.trained_model import Model

FORMAT = "fovsim-recognizer"
VERSION = 1  # raise it whenever the features change, since stored vectors would no longer be comparable
MAX_BYTES = 1 << 30
_CLASSIFIER_ARRAYS = [field.name for field in fields(Classifier) if field.name != "profile"]
_DAMAGE = (ValueError, LookupError, TypeError, EOFError, OSError, MemoryError, RuntimeError)


def write_model(path: Path, settings: dict[str, Any], model: Model) -> None:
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
    partial = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        with partial.open("xb") as file:
            np.savez(file, header=np.frombuffer(text, np.uint8), sharpness=dictionary.sharpness, **arrays)
        partial.replace(path)
    except OSError as error:
        raise InputError(f"{path}: cannot be written ({error.strerror}). Choose another path.") from None
    finally:
        with suppress(OSError):  # it was never made, or has been renamed
            partial.unlink()


def read_model(path: Path) -> tuple[dict[str, Any], Model]:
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


def _checked_model(header: dict[str, Any], archive: np.lib.npyio.NpzFile) -> Model:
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
    features = Features(header["profile"], hmax, bool(header["masked"]))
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
    return Model(classes, features, dictionary, classifier, size_check)
