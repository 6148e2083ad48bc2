"""Many heads, each in an episode of its own in one of a pool of rooms."""

import math
from collections.abc import Callable, Mapping

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.batch.cameras import NarrowCamera, Sitting, WideCamera
from fovsim.sim.batch.heads import SHOT, Heads
from fovsim.sim.batch.pool import Pool
from fovsim.sim.batch.rooms import Room, for_camera
from fovsim.sim.batch.sightings import sight_signs
from fovsim.sim.batch.workers import Part, Workers
from fovsim.sim.scenario.randomisation import FAULT_DRAWS, fault_draws, tabulate_faults
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.wide_lens import is_wide


def check_fits_a_batch(scenario: Scenario, first: Scenario) -> None:
    rig = scenario.rig
    unfit = {
        "a photograph or panorama": scenario.is_picture,
        "'camera'": scenario.camera,
        "'snapshot'": scenario.snapshot,
        "a zoom, a crop or a fixed camera": rig.zoom or rig.crop or rig.camera("left").fixed,
        "a fisheye": any(map(is_wide, rig.cameras.values())),
        "another rig or sensor than the first scenario's": (rig, scenario.sensor)
        != (first.rig, first.sensor),
    }
    if what := next((what for what, is_there in unfit.items() if is_there), None):
        raise InputError(f"{scenario.name} has {what}, which the batch does not simulate.")


class BatchSimulation:
    """`sizes` has the size of each camera's pictures. "left" and "tele" must be among them."""

    def __init__(
        self,
        scenario_of: Callable[[int], Scenario],
        sizes: Mapping[str, tuple[int, int]],
        count: int,
        threads: int,
    ) -> None:
        scenario = scenario_of(0)
        self.rig, sensor, self.count = scenario.rig, scenario.sensor, count
        small = {name: self.rig.camera(name).resized(*size) for name, size in sizes.items()}
        wide = {name: camera for name, camera in small.items() if name != "tele"}
        self._cameras: dict[str, WideCamera | NarrowCamera] = {
            name: WideCamera(camera, self.rig.spec(name), sensor, name) for name, camera in wide.items()
        }
        self._cameras["tele"] = NarrowCamera(small["tele"], self.rig.spec("tele"), sensor)
        self.pool = Pool(lambda seed: for_camera(scenario_of(seed), small["tele"]), wide, count)
        self.heads = Heads(self.rig, sensor.shutter_seconds, count)
        self.shots = {name: np.zeros(count, SHOT) for name in sizes}
        """Each head's latest exposure with each camera."""
        self._noises = np.ones(count)
        self._velocities: np.ndarray = np.zeros((count, 0))
        self.targets: np.ndarray = np.zeros((count, 0), bool)
        self.seen: np.ndarray = np.zeros((count, 0), np.int64)
        """For each head and each of its room's panels: whether it is sought, and what of it has been seen."""
        self.workers = Workers(threads)

    def begin(
        self,
        heads: np.ndarray,
        slots: np.ndarray,
        rng: np.random.Generator,
        redraws_target: Callable[[Scenario], bool],
    ) -> None:
        """New episodes in these rooms, each with other faults, another heading and other speeds."""
        self.pool.slots[heads] = slots
        self._widen()
        self.seen[heads] = self.targets[heads] = False
        draws, rooms = (
            rng.random((len(heads), FAULT_DRAWS + 2)),
            [self.pool.rooms[slot] for slot in slots.tolist()],
        )
        for head, room, chance in zip(heads.tolist(), rooms, draws[:, -1].tolist(), strict=True):
            chosen = (
                room.signs[int(chance * len(room.signs))] if redraws_target(room.scenario) else room.targets
            )
            self.targets[head, chosen] = True
            if len(room.velocities):
                self._velocities[head, : len(room.velocities)] = room.draw_velocities(rng)
        kinds = np.array([id(room.scenario.randomise) for room in rooms])
        for kind in set(kinds.tolist()):
            own = np.flatnonzero(kinds == kind)
            scenario = rooms[own[0]].scenario
            self._restart(
                heads[own],
                scenario,
                draws[own, :FAULT_DRAWS],
                draws[own, -2] * _turns_freely(scenario) * math.tau,
            )

    def begin_as_seeded(self, head: int, slot: int) -> None:
        """The episode that one simulated head has with the room's own seed. Call `begin` first."""
        room = self.pool.rooms[slot]
        self.pool.slots[head], self.targets[head] = slot, False
        self.targets[head, room.targets], self._velocities[head, : len(room.velocities)] = (
            True,
            room.velocities,
        )
        self._restart(np.array([head]), room.scenario, fault_draws(room.seed)[None], np.zeros(1))

    def room_of(self, head: int) -> Room:
        return self.pool.rooms[self.pool.slots[head]]

    def expose(self, heads: np.ndarray, name: str) -> None:
        self.heads.expose(heads, name, self.shots[name])

    def sight(self, heads: np.ndarray) -> np.ndarray:
        """Of the telephoto's latest exposure."""
        sitting = self._sitting(np.zeros(self.count, np.uint64))
        return sight_signs(self.rig, sitting, heads, self.shots["tele"], self.targets, self.seen)

    def drawing(
        self, wanted: Mapping[str, tuple[np.ndarray, np.ndarray]], rng: np.random.Generator
    ) -> Callable[[Part], None]:
        """`wanted` has, by camera, the heads whose latest exposure to draw, and all heads' pictures."""
        sitting = self._sitting(rng.integers(2**63, size=self.count, dtype=np.uint64))
        by_room = {name: heads[self.pool.slots[heads].argsort()] for name, (heads, _) in wanted.items()}

        def draw(part: Part) -> None:
            for name, heads in by_room.items():  # neighbours share a room, and so find it in the cache
                self._cameras[name].draw(
                    sitting, heads[part.of(len(heads))], self.shots[name], wanted[name][1]
                )

        return draw

    def close(self) -> None:
        self.workers.close()
        self.pool.close()

    def _restart(
        self, heads: np.ndarray, scenario: Scenario, draws: np.ndarray, headings: np.ndarray
    ) -> None:
        faults = tabulate_faults(scenario.randomise, draws)
        self.heads.restart(heads, faults, headings)
        self._noises[heads] = faults.noise

    def _widen(self) -> None:
        if (lacking := self.pool.most_panels - self.seen.shape[1]) > 0:
            tables = self.targets, self.seen, self._velocities
            self.targets, self.seen, self._velocities = (
                np.pad(table, ((0, 0), (0, lacking))) for table in tables
            )

    def _sitting(self, keys: np.ndarray) -> Sitting:
        return Sitting(self.pool.shelves, self.pool.slots, self._velocities, self._noises, keys)


def _turns_freely(scenario: Scenario) -> bool:
    """Then any heading is as likely as the one that the room was built for."""
    yaws = scenario.robot and scenario.robot.yaw_deg
    return bool(yaws and yaws[1] - yaws[0] >= 360)
