"""Features in the place of HMAX: DINOv2, or the user's own function."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.images import ImageSource
from fovsim.inputs.plugins import find_plugin
from fovsim.vision.core.arrays import Array
from fovsim.vision.core.cuda.runtime import cupy, to_host
from fovsim.vision.core.masked_image import MaskedImage
from fovsim.vision.dinov2 import features as dinov2
from fovsim.vision.dinov2.network import SIDE
from fovsim.vision.dinov2.weights import FILE, FOLDER_VARIABLE
from fovsim.vision.recognition.features import object_view

HMAX, DINOV2, FUNCTION = "hmax", "dinov2", "function"
MAX_VALUES = 8192
_BATCH = 32
_PROBE_TOLERANCE = 0.35  # of its length; integers on the CPU differ a little from floats on a GPU

Choice = str | os.PathLike | Callable[[Any], Any]
"""What the user gives as `features`."""


@dataclass(frozen=True)
class LearnedFeatures:
    """It has the methods of `ObjectFeatures`. A mask serves only to crop."""

    profile: ClassVar[str] = "robust"
    function: Callable[[Any], Any] | None = None
    """None for DINOv2."""
    folder: str | None = None
    """Of DINOv2's weights, if they are not the hub's."""

    def view(self, image: ImageSource, mask: Array | None, device: str = "cpu") -> MaskedImage:
        return object_view(image, mask, (SIDE, SIDE), device)

    def blocks(
        self, views: Iterable[MaskedImage], dictionary: None = None, device: str = "cpu"
    ) -> dict[str, np.ndarray]:
        remaining, rows = iter(views), []
        while batch := [to_host(view.rgb) for view in islice(remaining, _BATCH)]:
            rows.append(self._vectors(np.rint(255 * np.stack(batch)).astype(np.uint8), device))
        if len({each.shape[1] for each in rows}) > 1:
            raise InputError(f"The features {self.name} must give vectors of one length for every batch.")
        return {"learned": np.vstack(rows)}

    @property
    def name(self) -> str:
        if self.function is None:
            return DINOV2
        named = self.function if hasattr(self.function, "__qualname__") else type(self.function)
        return f"{named.__module__}:{named.__qualname__}"

    def probe(self, device: str = "cpu") -> np.ndarray:
        """The vector of a fixed picture, by which a model file knows its features again."""
        y, x = np.indices((SIDE, SIDE)) - SIDE // 2
        disc = np.hypot(x, y)[..., None] < SIDE / 3
        picture = np.where(disc, np.dstack([x // 12 % 2 * 200, 128 + y, 128 - x]), (150, 140, 120))
        return self._vectors(picture[None].astype(np.uint8), device)[0]

    def _vectors(self, pictures: np.ndarray, device: str) -> np.ndarray:
        if self.function is None:
            return dinov2.describe(pictures, self.folder, device)
        given = self.function(cupy().asarray(pictures) if device == "cuda" else pictures)
        try:
            vectors = np.asarray(to_host(given), np.float32)
        except (TypeError, ValueError, RuntimeError):
            vectors = np.empty(0, np.float32)
        fits = vectors.ndim == 2 and len(vectors) == len(pictures) and 0 < vectors.shape[1] <= MAX_VALUES
        if not (fits and np.isfinite(vectors).all()):
            raise InputError(
                f"The features {self.name} must turn {len(pictures)} pictures into an array of as many rows, "
                f"each of 1 to {MAX_VALUES} finite numbers, not {type(given).__name__} {vectors.shape}."
            )
        return vectors


def chosen_features(choice: Choice) -> LearnedFeatures | None:
    """None for HMAX."""
    if callable(choice):
        return LearnedFeatures(choice)
    if choice in (HMAX, DINOV2):
        return LearnedFeatures() if choice == DINOV2 else None
    folder = Path(choice) if choice and isinstance(choice, str | os.PathLike) else None
    if folder and os.path.isdir(folder):  # noqa: PTH112 (Path.is_dir raises for an overlong name)
        return LearnedFeatures(folder=str(folder.absolute()))
    if isinstance(choice, str) and ":" in choice and callable(function := find_plugin("feature", choice)):
        return LearnedFeatures(function)
    raise InputError(
        f"Unknown features '{choice}'. Choose {HMAX}, {DINOV2}, a folder with DINOv2's {FILE}, "
        "or a function, which a command takes as module:name."
    )


def stored_features(
    path: Path, stored: dict[str, Any], choice: Choice | None, probe: np.ndarray, device: str
) -> LearnedFeatures:
    """Those of a model file. Its words are never imported: a function must come from the caller."""
    name, features = str(stored["name"])[:200], None if choice is None else chosen_features(choice)
    if choice is None and stored["kind"] == DINOV2:
        features, folder = LearnedFeatures(), stored["folder"]
        if folder and FOLDER_VARIABLE not in os.environ and os.path.isfile(Path(folder, FILE)):  # noqa: PTH113
            features = replace(features, folder=folder)
    if features is None:
        raise InputError(
            f"{path}: it needs the features {name}, and loading a model runs no code by itself. "
            "Give them as features= to Recognizer.load, or as --features."
        )
    found = features.probe(device)
    if found.shape != probe.shape or np.linalg.norm(found - probe) > _PROBE_TOLERANCE * np.linalg.norm(probe):
        raise InputError(
            f"{path}: it was trained with the features {name}, and these give other vectors. "
            "Use the same function or weights, or train again."
        )
    return features
