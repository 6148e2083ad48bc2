"""Trains a recogniser on a scenario's simulated rooms."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from fovsim.envs.recognize_referee import STRANGER
from fovsim.envs.recognize_views import crowded, views_of_room
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario import Scenario
from fovsim.sim.simulation import Simulation
from fovsim.vision.belief import BACKGROUND
from fovsim.vision.options import check_options
from fovsim.vision.recognizer import Recognizer
from fovsim.vision.training_labels import MAX_IMAGES

ROOMS = {"paper": 16, "robust": 40}
MAX_ROOMS = 150
FIRST_SEED = 2**63
"""Above every seed that a command takes or an env draws, so no episode meets a room that was trained on."""
SETTINGS = {"paper": {}, "robust": {"layout_weight": 0.0, "novelty_rate": 0.01}}

Progress = Callable[[range, str], Iterable[int]]
"""Wraps a stage's loop, given its name, as `rich.progress.track` does."""


@dataclass(frozen=True)
class Training:
    scenario: Scenario
    profile: str = "robust"
    renderer: str = "raster"
    rooms: int | None = None
    masks: bool = True
    seed: int = 0

    def __post_init__(self) -> None:
        check_options(self.profile)
        if self.rooms is not None and self.rooms not in range(2, MAX_ROOMS + 1):
            raise InputError(f"Train on 2 to {MAX_ROOMS} rooms, not {self.rooms!r}.")

    @property
    def rooms_scenario(self) -> Scenario:
        return crowded(self.scenario)

    @property
    def seeds(self) -> range:
        first = FIRST_SEED + self.seed * MAX_ROOMS
        return range(first, first + int(self.rooms or ROOMS[self.profile]))


def train_in_rooms(
    training: Training, device: str = "cpu", progress: Progress = lambda steps, _: steps
) -> tuple[Recognizer, list[str]]:
    """The recogniser, and the label of each view that it learnt from."""
    images: list[np.ndarray] = []
    labels, masks, rooms, areas = [], [], [], []
    with closing(Simulation(training.rooms_scenario, training.renderer)) as simulation:
        for room in progress(range(len(training.seeds)), "Looking round rooms"):
            for view in views_of_room(simulation, training.seeds[room], training.profile, device):
                if view.label != STRANGER and len(images) < MAX_IMAGES:
                    images.append(view.sighting.frame.image)
                    masks.append(view.sighting.mask)
                    labels.append(view.label)
                    rooms.append(room)
                    areas.append(view.sighting.outline.areas)
    _check_seen(training.scenario, labels, rooms)
    recognizer = Recognizer(training.profile, device, random_state=training.seed)
    recognizer.set_params(**SETTINGS[training.profile])
    shown = masks if training.masks else None
    sizes = areas if training.masks and training.profile != "paper" else None
    recognizer.fit(images, labels, shown, rooms, lambda steps: progress(steps, "Learning"), sizes)
    return recognizer, labels


def _check_seen(scenario: Scenario, labels: list[str], rooms: list[int]) -> None:
    rooms_of = defaultdict(set)
    for label, room in zip(labels, rooms, strict=True):
        rooms_of[label].add(room)
    if rare := [name for name in (*scenario.classes, BACKGROUND) if len(rooms_of[name]) < 2]:
        raise InputError(
            f"{scenario.name}: the head saw {', '.join(rare)} in under two rooms, too few to learn from. "
            "Check that the size is in metres and the position in sight, or add tables or rooms."
        )
