"""The rooms that a batch's episodes are drawn from. The oldest gives way to a new one as the steps go by."""

from collections.abc import Callable, Mapping

import numpy as np

from fovsim.head import Camera
from fovsim.sim.batch.rooms import SHELF_SIZE, Room
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.world.bullet import World


class Pool:
    """A room keeps its slot in `rooms` and `shelves` until it is replaced and its last head has left."""

    def __init__(
        self, scenario_of: Callable[[int], Scenario], wide: Mapping[str, Camera], heads: int
    ) -> None:
        self._scenario_of, self._wide = scenario_of, wide
        self._renderer = RasterRenderer(World())
        self.rooms: dict[int, Room] = {}
        self.shelves = np.zeros((2 * heads + 1, SHELF_SIZE, 4), np.int64)
        self.slots = np.zeros(heads, np.int64)
        """Of each head's room."""
        self.most_panels = 0
        self.current: list[int] = []
        """The slots that new episodes are drawn from, oldest first."""

    def fill(self, seeds: list[int]) -> None:
        self.rooms.clear()
        self.current = [self._build(seed) for seed in seeds]

    def renew(self, seed: int) -> int:
        """Gives the new room's slot."""
        for slot in self.rooms.keys() - {*self.current, *self.slots.tolist()}:
            del self.rooms[slot]
        self.current = [*self.current[1:], self._build(seed)]
        return self.current[-1]

    def close(self) -> None:
        self._renderer.world.close()

    def _build(self, seed: int) -> int:
        slot = min(set(range(len(self.rooms) + 1)) - self.rooms.keys())
        self.rooms[slot] = room = Room(self._renderer, self._scenario_of(seed), seed, self._wide)
        self.shelves[slot] = room.shelf
        self.most_panels = max(self.most_panels, len(room.items))
        return slot
