"""Keeps each trained recogniser in the user's cache, so that it is trained once."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from importlib.metadata import version
from pathlib import Path

from fovsim.envs.recognize_training import SETTINGS, Progress, Training, train_in_rooms
from fovsim.inputs.array_cache import cache_folder, file_digest
from fovsim.inputs.errors import InputError
from fovsim.sim.locations import ASSETS
from fovsim.sim.urdf import load_model
from fovsim.vision import model_file
from fovsim.vision.recognizer import Recognizer

RECIPE = 2  # raise it whenever rooms, outlines or sightings change between releases
_LONGEST_WAIT = 3600


def cached_recognizer(training: Training, device: str, progress: Progress) -> Recognizer:
    """Of processes that start together, one trains and the rest wait for it."""
    path = cache_path(training)
    with suppress(InputError):
        return Recognizer.load(path, device)
    with _alone(path.with_suffix(".lock")):
        with suppress(InputError):  # still missing, or damaged
            return Recognizer.load(path, device)
        train_in_rooms(training, device, progress)[0].save(path)
    return Recognizer.load(path, device)


def cache_path(training: Training) -> Path:
    """Named after all that training depends on. Files count by their contents."""
    scenario = training.rooms_scenario
    settings = [
        (version("fovsim"), RECIPE, model_file.VERSION, SETTINGS[training.profile]),
        (training.profile, training.renderer, training.masks, str(training.seeds)),
        scenario.model_dump(exclude={"name"}),
        sorted(path for path in (ASSETS / "models").rglob("*") if path.is_file()),
    ]
    digest = hashlib.sha256(json.dumps(settings, default=file_digest, sort_keys=True).encode())
    for spec in scenario.objects:  # a URDF's meshes and textures are in other files
        path = spec.urdf or spec.mesh
        assert path is not None
        for part in load_model(path, spec.scale).parts:
            for values in (part.vertices, part.uv, part.faces, part.texture.image()):
                digest.update(values.tobytes())
    return cache_folder() / f"recognizer-{digest.hexdigest()[:20]}.npz"


@contextmanager
def _alone(lock: Path) -> Iterator[None]:
    """SQLite's lock works on every platform, and ends with its process."""
    try:
        lock.parent.mkdir(parents=True, exist_ok=True)
        connection = sqlite3.connect(lock, timeout=_LONGEST_WAIT)
        connection.execute("BEGIN EXCLUSIVE")
    except (OSError, sqlite3.Error) as error:
        raise InputError(
            f"{lock.parent}: cannot keep a model here ({error}). Set FOVSIM_CACHE to a writable folder."
        ) from None
    with closing(connection):
        yield
