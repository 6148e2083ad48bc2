"""Where each episode's head comes from."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from fovsim.head.protocol import Head

if TYPE_CHECKING:
    from fovsim.sim.scenario.schema import Scenario
    from fovsim.sim.truth import GroundTruth


class HeadSource(ABC):
    """Gives a head for each episode. A real room has no scenario and no ground truth."""

    scenario: "Scenario | None" = None
    truth: "GroundTruth | None" = None

    @abstractmethod
    def reset(self, seed: int) -> Head: ...

    def restage(self, scenario: "Scenario") -> None:
        """From the next reset on, rooms are drawn from this variant of its scenario."""
        self.scenario = scenario

    @abstractmethod
    def close(self) -> None: ...
