"""Gathers belief about the fixated object, a frame at a time."""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from fovsim.gaze.events import Candidate
from fovsim.gaze.objects.events import Judgement, Naming, judge
from fovsim.gaze.objects.outline import WIDE, ObjectCrop, Outline, Way, outline_at, sight, ways_of_looking
from fovsim.gaze.search import taking
from fovsim.gaze.view import View
from fovsim.head import Head, Rig
from fovsim.inputs.errors import InputError, unknown_name
from fovsim.inputs.plugins import construct, find_plugin
from fovsim.vision.belief import BACKGROUND, UNKNOWN, Belief
from fovsim.vision.match import Match
from fovsim.vision.recognition.model_file import Recognition
from fovsim.vision.recognition.recognizer import Recognizer
from fovsim.vision.segmentation.squares import MARGIN, weigh

_SURELY_BACKGROUND = 0.97
_LEAST_EVIDENCE, _LEAST_IF_WHOLE = 1.28, 1.55  # times the familiarity that the recogniser itself asks for


class Namer:
    """From a model file, `module:name`, a class, or any object with `predict_proba(images)`.

    Its columns are its `classes_`; without those, `classes` and perhaps one more for the background.
    It is given `masks=` if it takes them, and asked `is_familiar` if it has that. If only some classes are
    `sought`, the others count as background.
    """

    def __init__(
        self,
        choice: Any,
        classes: Sequence[str],
        device: str = "cpu",
        masks: bool = True,
        sought: Sequence[str] = (),
    ) -> None:
        if isinstance(choice, str) and ":" in choice and not choice.endswith(".npz"):
            choice = Path(choice) if Path(choice).is_file() else find_plugin("recognizer", choice)
        if isinstance(choice, str | Path):
            choice = Recognizer.load(choice, device)
        self.model = construct(choice, device=device) if isinstance(choice, type) else choice
        if not callable(getattr(self.model, "predict_proba", None)):
            raise InputError("A recognizer needs predict_proba(images). Or give a file from 'fovsim train'.")
        if isinstance(self.model, Recognizer) and not hasattr(self.model, "model_"):
            raise InputError("This Recognizer has not been trained. Call fit, or leave recognizer out.")
        self._masks = masks and "masks" in inspect.signature(self.model.predict_proba).parameters
        self._has_classes = hasattr(self.model, "classes_")
        self._columns = [str(name) for name in getattr(self.model, "classes_", [*classes, BACKGROUND])]
        if len(self._columns) < 2:
            raise InputError("The recognizer needs classes_: at least two names, one for each probability.")
        for label in sought:
            if label not in self._columns:
                raise unknown_name("class of the recognizer", label, self._columns)
        self.classes = [*sought, BACKGROUND] if sought else self._columns
        places = [self.classes.index(name) if name in self.classes else -1 for name in self._columns]
        self._pooling = np.eye(len(self.classes))[places]
        self.needs_whole_objects = self._masks and _knows_only_whole_objects(self.model)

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
            return result.probabilities[0] @ self._pooling, self._is_plainly_there(image, mask, result)
        shares = np.asarray(self.model.predict_proba(images, **masks), float)
        if not self._has_classes and shares.shape == (1, len(self._columns) - 1):
            shares = np.append(shares, [[0.0]], axis=1)
        if shares.shape != (1, len(self._columns)):
            raise InputError(
                f"For one image, predict_proba must return the shape (1, {len(self._columns)}), not "
                f"{shares.shape}. Give the recognizer classes_, with a name for each column."
            )
        asks = hasattr(self.model, "is_familiar")
        return shares[0] @ self._pooling, not asks or bool(self.model.is_familiar(images, **masks)[0])

    def rate(self, crops: list[np.ndarray]) -> np.ndarray:
        """(crops, classes), for a `Recognizer`: from 1 up, a crop would get that name."""
        return self._strengths(self.model.recognize(crops))

    def _strengths(self, result: Recognition) -> np.ndarray:
        shares = (result.probabilities @ self._pooling) * np.not_equal(self.classes, BACKGROUND)
        return np.minimum(2 * shares, 1) * result.familiarity[:, None]

    def _is_plainly_there(self, image: np.ndarray, mask: np.ndarray, result: Recognition) -> bool:
        """A search tries far more places than there are objects, so a bare pass is not enough."""
        if not self.needs_whole_objects:
            is_spared = self.model.profile == "paper" or result.labels[0] == BACKGROUND
            return bool(result.familiarity[0] >= (1 if is_spared else _LEAST_EVIDENCE))
        strengths = self._strengths(result)[0]
        if strengths.max() < 1:
            return False
        left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
        square = np.array([left + (width - 1) / 2, top + (height - 1) / 2, MARGIN * max(width, height)])
        return weigh(image, square, self.rate, int(strengths.argmax()), strengths.max())[1] >= _LEAST_IF_WHOLE


def _knows_only_whole_objects(model: Any) -> bool:
    """One that has learnt from rooms, with masks, also knows the parts that the telephoto shows."""
    if not isinstance(model, Recognizer) or model.profile == "paper":
        return False
    return model.model_.size_check is None and not getattr(model.model_.features, "masked", False)


class NamingExaminer(ABC):
    """Chooses the camera and mask for each frame. Where the stages run is left to a subclass."""

    def __init__(self, rig: Rig, profile: str) -> None:
        self._rig, self.profile = rig, profile

    @abstractmethod
    def outline_at(self, view: View, pixel: tuple[float, float]) -> Outline: ...

    @abstractmethod
    def _look(self, camera: str, round_mask: bool, afresh: bool) -> tuple[ObjectCrop, Judgement]:
        """Takes a frame of the attended outline and adds it to the belief, or `afresh` to a new one."""

    def outline_of(self, candidate: Candidate) -> Outline:
        x, y = map(float, candidate.proposal.pixel)
        return self.outline_at(candidate.view, (x, y))

    def attend(self, outline: Outline) -> None:
        """Starts on another object: nothing carries over a saccade."""
        self._outline = outline
        self._ways = self._ways_for(outline)
        self._has_looked_wide = WIDE in self._ways
        self._frames = 0
        self._history: tuple[dict[str, float], ...] = ()
        self._can_retry = False

    def examine(self, distance: float = 0.0) -> Naming:
        """Adds one frame; after "unknown", in the next way of looking. The range is in the outline."""
        if self._can_retry:  # the mask may hold several things, or a part
            del self._ways[0]
        sighting, judgement = self._look(*self._ways[0], afresh=self._can_retry or not self._frames)
        probabilities, familiar, belief, verdict, reason = judgement
        self._frames += 1
        if verdict == UNKNOWN and sighting.camera == "tele" and self.profile != "paper":
            self._ways[1:] = self._ways_after(sighting, probabilities or {})
        self._can_retry = verdict == UNKNOWN and len(self._ways) > 1
        if probabilities is not None:
            self._history += (probabilities,)
        return Naming(
            sighting.source,
            self._outline.centre,
            Match(found=familiar, score=max(belief.values()), doubtful=verdict is None),
            self._frames,
            sighting=sighting,
            belief=belief,
            probabilities=self._history,
            verdict=verdict,
            reason=reason,
            can_retry=self._can_retry,
        )

    def _ways_for(self, outline: Outline) -> list[Way]:
        return ways_of_looking(outline, self._rig, self.profile)

    def _ways_after(self, sighting: ObjectCrop, probabilities: dict[str, float]) -> list[Way]:
        """What is still worth trying once the telephoto has given no name."""
        if not sighting.mask.any():  # it may be in the middle of something large and plain
            return [] if self._has_looked_wide or not len(self._outline.edge) else [WIDE]
        return [] if probabilities.get(BACKGROUND, 0) > _SURELY_BACKGROUND else self._ways[1:]


class ObjectExaminer(NamingExaminer):
    """Runs every stage in this process."""

    def __init__(self, head: Head, namer: "Namer", profile: str, device: str) -> None:
        super().__init__(head.rig, profile)
        self._head, self._namer, self.device = head, namer, device
        self._belief = Belief(namer.classes, profile)

    def outline_at(self, view: View, pixel: tuple[float, float]) -> Outline:
        return outline_at(view, pixel, self.profile, self.device)

    def _look(self, camera: str, round_mask: bool, afresh: bool) -> tuple[ObjectCrop, Judgement]:
        if afresh:
            self._belief.reset()
        sighting = self._sight(camera, round_mask)
        with taking(self._head, self._rig.compute_seconds.recognition):
            shares, familiar = self._namer(sighting.frame.image, sighting.mask, self._outline.areas)
            return sighting, judge(self._belief, shares, familiar)

    def _sight(self, camera: str, round_mask: bool) -> ObjectCrop:
        return sight(self._head, self._outline, self.profile, camera, round_mask)
