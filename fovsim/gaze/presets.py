"""The search's own settings under each profile."""

from dataclasses import dataclass

from fovsim.vision.options import check_options


@dataclass(frozen=True)
class Preset:
    threshold: float
    """The share of the saliency maximum that a candidate needs."""
    split_regions: bool
    centre_on_objects: bool
    colour_gate: bool
    """Learn the target's colour beside the weights, and apply both to the views searched before that."""
    reserves: int
    """Bottom-up candidates that end a view without a find, so that learning cannot blind the search."""
    inhibition: float
    """The radius round a visited direction, in telephoto widths: the paper's 3° is 0.6."""
    view_overlap: float
    """The share of the wide field that neighbouring views have in common. The paper leaves gaps."""
    attempts: int
    retry_only_if_doubtful: bool
    whole_sign: bool
    """Re-aim until all of a sign has been compared with the sample."""


_PRESETS = {
    "paper": Preset(0.35, False, False, False, 0, 0.6, -0.06, 10, False, False),
    "robust": Preset(0.35, True, True, True, 3, 0.4, 0.1, 10, True, True),
}


def preset_for(profile: str) -> Preset:
    check_options(profile)
    return _PRESETS[profile]
