"""Opens an env's source of heads: the simulator, an installed driver, or the caller's own head."""

from pathlib import Path
from typing import Any

from fovsim.head import Head
from fovsim.head.rig_file import find_head
from fovsim.head.source import HeadSource
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import Simulation


class _BorrowedHead(HeadSource):
    """Whoever opened the head closes it."""

    def __init__(self, head: Head) -> None:
        self._head = head

    def reset(self, seed: int) -> Head:
        return self._head

    def close(self) -> None:
        pass


class _OwnedHead(_BorrowedHead):
    def reset(self, seed: int) -> Head:
        """Each episode starts from straight ahead, as in simulation."""
        self._head.move_to(0, 0)
        if self._head.rig.base:
            self._head.turn_to(0)
        return self._head

    def close(self) -> None:
        self._head.close()


def open_source(scenario: Scenario, head: Any, renderer: str) -> HeadSource:
    if head is None:
        return Simulation(scenario, renderer)
    if isinstance(head, str | Path):
        opener, rig_file = find_head(head)
        opened = opener(rig_file=rig_file, scenario=scenario, renderer=renderer)
        return opened if isinstance(opened, HeadSource) else _OwnedHead(opened)
    if not callable(getattr(head, "grab", None)):
        raise InputError(
            f"head must be a rig file, a name or an object with the Head protocol, not {head!r}."
        )
    return _BorrowedHead(head)
