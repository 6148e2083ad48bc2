"""What the nodes tell each other that has no message type of its own, so that users need build nothing.

A record travels as a DiagnosticArray of one status, with a key for each field and its value in JSON.
"""

import json
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, FiniteFloat

from fovsim.gaze.objects.outline import Outline
from fovsim.gaze.view import ASSUMED_RANGE
from fovsim.vision.size_check import BINS
from hw_bridge.messages import Fields, header

Pixel = tuple[FiniteFloat, FiniteFloat]
Point = tuple[FiniteFloat, FiniteFloat, FiniteFloat]


class Record(BaseModel):
    def fields(self, stamp: int) -> Fields:
        values = [{"key": key, "value": json.dumps(value)} for key, value in self.model_dump().items()]
        return {"header": header(stamp), "status": [{"name": type(self).__name__, "values": values}]}

    @classmethod
    def read(cls, message: Any) -> Self:
        pairs = (pair for status in message.status for pair in status.values)
        return cls.model_validate({pair.key: json.loads(pair.value) for pair in pairs})


class HeadStatus(Record):
    """The head has done what the goal of this stamp asked, or has refused it."""

    pan: float
    tilt: float
    yaw: float
    seconds: float
    """On the head's own clock."""
    refusal: str | None = None


class Peak(Record):
    """A pixel of the left image of the wide view stamped `view`."""

    view: int
    pixel: Pixel
    profile: str
    range: Annotated[FiniteFloat, Field(gt=0)] = ASSUMED_RANGE
    """Where stereo gives none."""


class OutlineRecord(Record):
    centre: Point
    edge: list[Point]
    extent: FiniteFloat
    pixel: Pixel
    areas: Annotated[list[Annotated[FiniteFloat, Field(ge=0)]], Field(min_length=BINS, max_length=BINS)]

    @classmethod
    def of(cls, outline: Outline) -> Self:
        return cls(**{name: np.asarray(getattr(outline, name)).tolist() for name in cls.model_fields})

    def outline(self) -> Outline:
        edge = np.reshape(self.edge, (-1, 3))
        return Outline(np.array(self.centre), edge, self.extent, self.pixel, np.array(self.areas))


class Look(Record):
    """What the frame of this stamp is meant to show. Frames of one `attempt` feed one belief."""

    outline: OutlineRecord
    camera: Literal["left", "tele"]
    round_mask: bool
    attempt: int
    profile: str


class Probabilities(Record):
    classes: Annotated[list[str], Field(min_length=2)]
    probabilities: list[float] | None
    """None for an empty mask."""
    familiar: bool = True
    attempt: int = 0
    profile: str = "robust"


class BeliefRecord(Record):
    """The fields of a `Judgement`, unless the frame was `dropped` because the head had moved since."""

    dropped: bool = False
    probabilities: dict[str, float] | None = None
    familiar: bool = False
    belief: dict[str, float] = {}
    verdict: str | None = None
    reason: str | None = None


class Named(BaseModel):
    """A detection, with its position in the world and its time on the head's clock."""

    label: str
    score: float
    position: Point
    time: float
    has_range: bool = True


class SearchStatus(Record):
    done: bool
    fixations: int
    task_seconds: float
    detections: list[Named]
