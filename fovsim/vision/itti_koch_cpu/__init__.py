"""The array primitives of Itti-Koch, for the CPU. Stacks of maps are float32, shape (maps, h, w).

Hot loops run over whole rows from zero, with no negative offsets, so that LLVM vectorises them.
"""

from fovsim.vision.itti_koch_cpu.gabor import with_orientations
from fovsim.vision.itti_koch_cpu.peaks import mean_other_peak, rescale
from fovsim.vision.itti_koch_cpu.pyramid import average_pairs, contrast, halve, opponent_channels

__all__ = [
    "average_pairs",
    "contrast",
    "halve",
    "mean_other_peak",
    "opponent_channels",
    "rescale",
    "with_orientations",
]
