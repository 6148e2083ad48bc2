"""The search's own settings under each profile."""

from dataclasses import dataclass

from fovsim.vision.core.arrays import check_options


@dataclass(frozen=True)
class Preset:
    threshold: float
    """The share of the saliency maximum that a candidate needs."""
    weighted_threshold: float
    """The same for Itti-Koch."""
    unprimed_threshold: float
    """The same before it has learnt anything, when a target may be far down the list."""
    sparse_maps: bool
    """Normalise iteratively. Only that gives the colour weight of 2.98 that the paper prints."""
    favour_small: bool
    """Weight fine scales up, and peaks on the edges of furniture down."""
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
    """The most frames of one fixation, while the verifier is in doubt."""
    whole_sign: bool
    """Re-aim until all of a sign has been compared with the sample."""


_PRESETS = {
    "paper": Preset(
        threshold=0.35,
        weighted_threshold=0.02,
        unprimed_threshold=0.02,
        sparse_maps=True,
        favour_small=False,
        split_regions=False,
        centre_on_objects=False,
        colour_gate=False,
        reserves=0,
        inhibition=0.6,
        view_overlap=-0.06,
        attempts=10,
        whole_sign=False,
    ),
    "robust": Preset(
        threshold=0.35,
        weighted_threshold=0.35,
        unprimed_threshold=0.12,
        sparse_maps=False,
        favour_small=True,
        split_regions=True,
        centre_on_objects=True,
        colour_gate=True,
        reserves=3,
        inhibition=0.4,
        view_overlap=0.1,
        attempts=10,
        whole_sign=True,
    ),
}


def preset_for(profile: str) -> Preset:
    check_options(profile)
    return _PRESETS[profile]
