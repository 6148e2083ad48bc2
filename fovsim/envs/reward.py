"""The reward: a weighted sum of what a step found and what it cost."""

from fovsim.inputs.yaml_files import Settings


class Reward(Settings):
    """The weight of each term."""

    find: float = 1.0
    false_report: float = -1.0
    fixation: float = -0.02
    second: float = -0.002
    masked_action: float = -0.05
