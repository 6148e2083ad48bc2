"""A scenario's `signage`: generated signs, of which one is the episode's target."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field

from fovsim.inputs.errors import unknown_name
from fovsim.inputs.settings import Settings
from fovsim.sim.scenario.fields import File, Label
from fovsim.sim.scenario.targets import default_label
from fovsim.sim.signage.designs import KINDS, PLACES, SIGN_COUNT, WIDTH


def _kinds(names: Any) -> list[str]:
    names = names if isinstance(names, list | tuple) else [names]
    if unknown := [name for name in names if name not in KINDS]:
        raise unknown_name("kind of sign", str(unknown[0]), KINDS)
    return list(dict.fromkeys(names))


class Signage(Settings):
    split: Literal["train", "test"] = "train"
    count: int = Field(default=20, ge=1, le=len(PLACES["test"]))
    kinds: Annotated[tuple[str, ...], BeforeValidator(_kinds), Field(min_length=1)] = KINDS
    landmarks: int = Field(default=2, ge=1, le=4)
    """Of each kind."""
    context: float = Field(default=0.9, ge=0, le=1)
    """Each sign's chance of staying by its own landmark. The others change places at random."""
    size: float = Field(default=0.14, ge=0.03, le=0.5)
    walls: Literal["all", "ahead"] = "all"
    number: int | None = Field(default=None, ge=0, lt=SIGN_COUNT)
    """Of the target, if the seed is not to draw it."""
    image: File | None = None
    """A picture that hangs in the target's place."""
    label: Label | None = None
    """Of that picture; by default its file's stem."""
    detail: int = Field(default=WIDTH, ge=20, le=WIDTH)
    """The pixels across each sign."""

    @property
    def image_label(self) -> str:
        assert self.image
        return self.label or default_label(self.image)
