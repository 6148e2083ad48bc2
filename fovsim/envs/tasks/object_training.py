"""Trains a recogniser on a scenario's rooms or on the targets, once, and keeps it in the user's cache."""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, closing, suppress
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from fovsim.envs.settings import Progress
from fovsim.envs.tasks.object_views import crowded, views_of_room
from fovsim.envs.tasks.referees import STRANGER
from fovsim.envs.training import examples
from fovsim.inputs.array_cache import array_digest, cache_folder, file_digest
from fovsim.inputs.errors import InputError, warn_once
from fovsim.inputs.images import as_rgb
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.urdf import load_model
from fovsim.sim.scenario.samples import Sources, is_mesh
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.simulation import Simulation
from fovsim.vision.belief import BACKGROUND
from fovsim.vision.core.arrays import check_options
from fovsim.vision.recognition import model_file
from fovsim.vision.recognition.classifier import MAX_IMAGES
from fovsim.vision.recognition.recognizer import Recognizer

ROOMS = {"paper": 16, "robust": 28}
MAX_ROOMS = 150
FIRST_SEED = 2**63
"""Above every seed that a command takes or an env draws, so no episode meets a room that was trained on."""
SETTINGS = {"paper": {}, "robust": {"layout_weight": 0.0, "novelty_rate": 0.035}}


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


RECIPE = 4  # raise it whenever rooms, outlines or sightings change between releases


def cached_recognizer(training: Training, device: str, progress: Progress) -> Recognizer:
    return _trained_once(cache_path(training), lambda: train_in_rooms(training, device, progress)[0], device)


def cached_for_examples(sources: Sources, profile: str, device: str, progress: Progress) -> Recognizer:
    """Trained as `fovsim train` does on meshes and photographs, to serve outside the simulator."""
    contents = {label: [_digest_of(each) for each in given] for label, given in sources.items()}
    path = _cache_file([version("fovsim"), examples.RECIPE, model_file.VERSION, profile, contents])
    return _trained_once(
        path, lambda: examples.train_recognizer(sources, Recognizer(profile, device), progress), device
    )


def _trained_once(path: Path, train: Callable[[], Recognizer], device: str) -> Recognizer:
    """Of processes that start together, one trains and the rest wait for it."""
    with suppress(InputError):
        return Recognizer.load(path, device)
    with _acquired(path.with_suffix(".lock")):
        with suppress(InputError):  # still missing, or damaged
            return Recognizer.load(path, device)
        recognizer = train()
        try:
            recognizer.save(path)
        except InputError as error:
            warn_once(f"{error} Until FOVSIM_CACHE names a folder with room, every run trains again.")
            return recognizer
    return Recognizer.load(path, device)


def cache_path(training: Training) -> Path:
    """Named after all that training depends on. Files count by their contents."""
    scenario = training.rooms_scenario
    settings = [
        (version("fovsim"), RECIPE, model_file.VERSION, SETTINGS[training.profile]),
        (training.profile, training.renderer, training.masks, str(training.seeds)),
        scenario.model_dump(exclude={"name"}),
        sorted(path for path in (ASSETS / "models").rglob("*") if path.is_file()),
        [_digest_of(spec.urdf or spec.mesh) for spec in scenario.objects],
    ]
    return _cache_file(settings)


def _digest_of(source: Any) -> str:
    """A mesh's materials and textures, and a URDF's meshes, are in other files."""
    if not is_mesh(source):
        return file_digest(source) if isinstance(source, Path) else array_digest(as_rgb(source))
    parts = load_model(source).parts
    return array_digest(*(each for p in parts for each in (p.vertices, p.uv, p.faces, p.texture.image())))


def _cache_file(key: list[Any]) -> Path:
    digest = hashlib.sha256(json.dumps(key, default=file_digest, sort_keys=True).encode())
    return cache_folder() / f"recognizer-{digest.hexdigest()[:20]}.npz"


def _acquired(path: Path) -> AbstractContextManager[object]:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        return FileLock(path).acquire()
    except OSError as error:
        raise InputError(
            f"{path.parent}: cannot keep a model here ({error}). Set FOVSIM_CACHE to a writable folder."
        ) from None
