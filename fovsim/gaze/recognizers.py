"""The built-in recogniser and users' own, behind one interface."""

import inspect
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.inputs.plugins import find_plugin
from fovsim.vision.belief import BACKGROUND
from fovsim.vision.recognizer import Recognizer


class Namer:
    """From a model file, `module:name`, a class, or any object with `predict_proba(images)`.

    Its columns are its `classes_`; without those, `classes` and perhaps one more for the background.
    It is given `masks=` if it takes them, and asked `is_familiar` if it has that.
    """

    def __init__(self, choice: Any, classes: Sequence[str], device: str = "cpu", masks: bool = True) -> None:
        if isinstance(choice, str) and ":" in choice and not choice.endswith(".npz"):
            choice = Path(choice) if Path(choice).is_file() else find_plugin("recognizer", choice)
        if isinstance(choice, str | Path):
            choice = Recognizer.load(choice, device)
        self.model = choice() if isinstance(choice, type) else choice
        if not callable(getattr(self.model, "predict_proba", None)):
            raise InputError("A recognizer needs predict_proba(images). Or give a file from 'fovsim train'.")
        if isinstance(self.model, Recognizer) and not hasattr(self.model, "model_"):
            raise InputError("This Recognizer has not been trained. Call fit, or leave recognizer out.")
        self._masks = masks and "masks" in inspect.signature(self.model.predict_proba).parameters
        self._has_classes = hasattr(self.model, "classes_")
        self.classes = [str(name) for name in getattr(self.model, "classes_", [*classes, BACKGROUND])]
        if len(self.classes) < 2:
            raise InputError("The recognizer needs classes_: at least two names, one for each probability.")

    def __call__(
        self, image: np.ndarray, mask: np.ndarray, areas: np.ndarray
    ) -> tuple[np.ndarray | None, bool]:
        """The probability of each class (None for an empty mask), and whether the object is familiar.

        `areas` are those of the object's `Outline`.
        """
        if not mask.any():
            return None, False
        images, masks = [image], {"masks": [mask]} if self._masks else {}
        if isinstance(self.model, Recognizer):
            result = self.model.recognize(images, masks.get("masks"), [areas])
            return result.probabilities[0], bool(result.familiar[0])
        shares = np.asarray(self.model.predict_proba(images, **masks), float)
        if not self._has_classes and shares.shape == (1, len(self.classes) - 1):
            shares = np.append(shares, [[0.0]], axis=1)
        if shares.shape != (1, len(self.classes)):
            raise InputError(
                f"For one image, predict_proba must return the shape (1, {len(self.classes)}), not "
                f"{shares.shape}. Give the recognizer classes_, with a name for each column."
            )
        asks = hasattr(self.model, "is_familiar")
        return shares[0], not asks or bool(self.model.is_familiar(images, **masks)[0])
