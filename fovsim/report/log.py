"""Listens to a search, and keeps what the report will show."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np

from fovsim.envs.marks import Mark, candidate_marks, points_in_view
from fovsim.gaze.events import Fixation, Ranking, Samples
from fovsim.gaze.objects.events import Naming
from fovsim.head import Camera, Pose
from fovsim.report import naming_cards
from fovsim.vision.belief import UNKNOWN
from fovsim.vision.match_picture import draw_match
from fovsim.vision.overlay import heat_overlay

_WIDE_WIDTH, _MATCH_WIDTH, _THUMBNAIL_WIDTH = 640, 640, 240


@dataclass
class FixationEntry:
    number: int
    time: float
    verdict: str
    picture: str
    point: np.ndarray
    inliers: int
    attempts: int
    is_compared: bool
    """Whether its picture has the sample beside it."""
    label: str | None
    """The target that it was compared with."""
    remark: str
    """Why it was rejected, or how much of a reported sign was seen."""
    card: naming_cards.NamingCard | None
    report: int | None
    """Its index among the search's detections."""


@dataclass
class Section:
    """One ranking, if there was one, and the fixations that followed it."""

    title: str
    image: str = ""
    saliency: str = ""
    seen_by: tuple[Camera, Pose] | None = None
    candidates: list[Mark] = field(default_factory=list)
    recalled: int = 0
    fixations: list[FixationEntry] = field(default_factory=list)
    looks: list[tuple[FixationEntry, float, float]] = field(default_factory=list)
    """The fixations that lie in its picture, each with its pixel. Some may come after a later view."""

    def mark(self, entry: FixationEntry) -> bool:
        """False if it lies outside the picture."""
        inside = points_in_view([entry.point], *self.seen_by) if self.seen_by else []
        self.looks += [(entry, x, y) for _, x, y in inside]
        return bool(inside)


class EpisodeLog:
    """Pictures are compressed as they come, so a long episode does not hold its frames."""

    def __init__(self, samples: Samples) -> None:
        self._samples = samples
        self.sections: list[Section] = []
        self.fixations: list[FixationEntry] = []
        self.weights: list[tuple[int, np.ndarray]] = []
        """Each with the number of fixations made by then."""
        self.reports: list[FixationEntry] = []
        self._view_index: int | None = None
        self._heat: np.ndarray | None = None

    @cached_property
    def sample_pictures(self) -> dict[str, str]:
        """The first of each label, as this episode has it."""
        return {label: data_url(each[0], _THUMBNAIL_WIDTH) for label, each in self._samples.items()}

    def take_rulings(self, rulings: Sequence[str]) -> None:
        """The referee's, which come only after the fixations that they are about."""
        for entry, ruling in zip(self.reports, rulings, strict=False):
            if ruling == "false":
                entry.verdict = "false report"

    def __call__(self, event: Ranking | Fixation) -> None:
        if isinstance(event, Ranking):
            self._note_ranking(event)
        else:
            self._note_fixation(event)

    def _note_ranking(self, ranking: Ranking) -> None:
        view = ranking.view
        title = f"View {view.index + 1}" + (", ranked again" if view.index == self._view_index else "")
        self._view_index = view.index
        section = Section(
            title, data_url(view.image, _WIDE_WIDTH), seen_by=(view.left.camera, view.left.pose)
        )
        self._heat = None
        if ranking.saliency is not None:
            self._heat = heat_picture(view.image, ranking.saliency)
            section.saliency = data_url(self._heat, _WIDE_WIDTH)
        section.candidates = candidate_marks(ranking.candidates, view.left.camera, view.left.pose)
        section.recalled = len(ranking.candidates) - len(section.candidates)
        self.sections.append(section)
        if ranking.weights is not None:
            self.weights.append((len(self.fixations), np.array(ranking.weights)))

    def _note_fixation(self, fixation: Fixation) -> None:
        match, frame = fixation.match, fixation.frame
        is_compared = bool(self._samples) and (match.inliers > 0 or match.outline is not None)
        card = None
        if isinstance(fixation, Naming):
            picture = data_url(naming_cards.masked_picture(fixation), _THUMBNAIL_WIDTH)
            card = naming_cards.card_for(fixation, self._heat_at(fixation))
        elif is_compared:
            picture = data_url(fixation_picture(self._samples, fixation), _MATCH_WIDTH)
        else:
            picture = data_url(frame.image, _THUMBNAIL_WIDTH)
        number, verdict = len(self.fixations) + 1, verdict_of(fixation)
        entry = FixationEntry(
            number,
            frame.time,
            verdict,
            picture,
            fixation.point,
            match.inliers,
            fixation.attempts,
            is_compared and card is None,
            label_of(fixation),
            remark_on(fixation),
            card,
            len(self.reports) if fixation.detection else None,
        )
        if not self.sections:
            self.sections.append(Section("Fixations"))
        self.sections[-1].fixations.append(entry)
        self.fixations.append(entry)
        if fixation.detection:
            self.reports.append(entry)
        for section in reversed(self.sections):
            if section.mark(entry):
                break

    def _heat_at(self, fixation: Fixation) -> str:
        candidate = fixation.candidate
        if self._heat is None or candidate is None or candidate.view.index != self._view_index:
            return ""
        return data_url(naming_cards.heat_around(self._heat, candidate.proposal.pixel), _THUMBNAIL_WIDTH)


def heat_picture(image: np.ndarray, saliency: np.ndarray) -> np.ndarray:
    return heat_overlay(image, saliency / max(saliency.max(), 1e-9))


def fixation_picture(samples: Samples, fixation: Fixation) -> np.ndarray:
    """An object with its mask, or the frame beside the sample that it was compared with."""
    if isinstance(fixation, Naming):
        return naming_cards.masked_picture(fixation)
    if not samples:
        return fixation.frame.image
    pictures, match = samples.get(fixation.label or "") or next(iter(samples.values())), fixation.match
    return draw_match(pictures[match.sample], fixation.frame.image, match)


def label_of(fixation: Fixation) -> str | None:
    """The name that was reported, or that of the target which the thing resembles."""
    if fixation.detection:
        return fixation.detection.label or fixation.label
    return None if verdict_of(fixation) == "rejected" else fixation.label


def remark_on(fixation: Fixation) -> str:
    if isinstance(fixation, Naming):
        return naming_cards.why_unknown(fixation) if verdict_of(fixation) == "rejected" else ""
    if fixation.detection:
        return f"{fixation.detection.visible:.0%} of the sign was seen"
    return "" if verdict_of(fixation) == "seen before" else fixation.match.reason


def verdict_of(fixation: Fixation) -> str:
    if fixation.detection:
        return "reported"
    if isinstance(fixation, Naming):
        return "rejected" if fixation.answer in (None, UNKNOWN) else "seen before"
    if fixation.next_aim is not None:
        return "seen in part"
    if fixation.match.confirmed:
        return "seen before"
    return "look-alike" if fixation.match.found or fixation.match.contradicted else "rejected"


def data_url(image: np.ndarray, most_width: int) -> str:
    scale = min(1.0, most_width / max(image.shape[:2]))
    size = max(1, round(image.shape[1] * scale)), max(1, round(len(image) * scale))
    small = cv2.cvtColor(cv2.resize(image, size, interpolation=cv2.INTER_AREA), cv2.COLOR_RGB2BGR)
    encoded = cv2.imencode(".jpg", small, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
    return "data:image/jpeg;base64," + base64.b64encode(encoded).decode()
