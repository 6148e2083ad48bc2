"""Labelled views of a scenario's objects, taken the way an episode takes them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fovsim.envs.tasks.referees import NamingReferee
from fovsim.gaze.attention.objects import ObjectAttention
from fovsim.gaze.coverage import plan_views
from fovsim.gaze.objects.outline import (
    LARGEST_FOR_TELE,
    WIDE,
    ObjectCrop,
    Outline,
    is_seen_better,
    outline_at,
    sight,
    ways_of_looking,
)
from fovsim.gaze.parallax import has_parallax
from fovsim.gaze.presets import preset_for
from fovsim.gaze.view import View
from fovsim.head import Head
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.schema import Exhibits, Scenario
from fovsim.sim.simulation import Simulation

_CROWD = 36
_BACKGROUNDS_PER_VIEW = 6
_LATER_WAYS = 0.35  # the chance that it learns from each
_PEAKS_PER_OBJECT = 2
_SMALLEST = 12  # wide pixels
_NEARLY_WIDE = 0.7  # few objects are large enough for the wide camera, so it learns from these too


@dataclass(frozen=True, eq=False)
class LabelledView:
    sighting: ObjectCrop
    label: str
    """A class, "stranger" or "background"."""
    true_mask: np.ndarray
    distance: float


def crowded(scenario: Scenario) -> Scenario:
    """The same rooms with many objects of the classes in each, and no stranger."""
    if not scenario.classes:
        raise InputError(
            f"{scenario.name}: there is nothing to recognise. Add 'exhibits', give 'objects' a 'label', "
            "or use the scenario 'objects'."
        )
    exhibits = scenario.exhibits or Exhibits.model_validate({"classes": []})
    changes = {"count": (_CROWD, _CROWD), "strangers": (), "stranger_count": (0, 0), "copies": True}
    return scenario.model_copy(update={"exhibits": exhibits.model_copy(update=changes)})


def _ranged(view: View, pixel: tuple[float, float], ids: np.ndarray, simulation: Simulation) -> View:
    """Where a search would find an object's range by parallax, training takes it from the ground truth."""
    if view.right is None and has_parallax(simulation.scenario.rig):
        for body in simulation.truth.bodies("object", "stranger", "user"):
            if body.id == ids[round(pixel[1]), round(pixel[0])]:
                eye = view.left.camera.placement(view.left.pose)[1]
                return view.at_range(float(np.linalg.norm(simulation.truth.centre(body) - eye)))
    return view


def views_of_room(
    simulation: Simulation, seed: int, profile: str = "robust", device: str = "cpu"
) -> Iterator[LabelledView]:
    """Every object in sight, and some of the other things that draw attention."""
    head, rng = simulation.reset(seed), np.random.default_rng(seed)
    referee = NamingReferee(simulation.truth, simulation.scenario.classes)
    attention = ObjectAttention(profile, device)
    attention.reset(seed)
    plan = plan_views(head.rig, preset_for(profile).view_overlap)
    for index, pose in enumerate(plan):
        head.turn_to(pose.yaw)
        head.move_to(pose.pan, pose.tilt)
        view = View.take(head, index)
        peaks = [proposal.pixel for proposal in attention.propose(view)]
        ids = simulation.truth.ids(view.left.camera, view.left.pose)
        for pixel in _choose_pixels(peaks, ids, list(referee.labels), rng):
            if is_seen_better(view, pixel, plan):
                continue
            outline = outline_at(_ranged(view, pixel, ids, simulation), pixel, profile, device)
            aim = head.rig.aim(outline.centre, pose.yaw)
            head.move_to(aim.pan, aim.tilt)
            for sighting in _sightings(head, outline, profile, rng):
                if sighting.mask.any():
                    seen = referee.ids(sighting)
                    body = referee.subject(sighting, seen)
                    true_mask = np.zeros(seen.shape, bool) if body is None else seen == body
                    distance = float(np.linalg.norm(outline.centre - head.rig.pivot))
                    yield LabelledView(sighting, referee.label_of(body), true_mask, distance)


def _sightings(head: Head, outline: Outline, profile: str, rng: np.random.Generator) -> list[ObjectCrop]:
    """In the first way of looking, and now and then in the later ones, or they would all seem strange."""
    first, *later = ways_of_looking(outline, head.rig, profile)
    ways = [first, *(way for way in later if rng.random() < _LATER_WAYS)]
    is_large = outline.extent > _NEARLY_WIDE * LARGEST_FOR_TELE * head.rig.camera("tele").fov[0]
    sightings = [sight(head, outline, profile, *way) for way in ways]
    if first != WIDE and (is_large or not sightings[0].mask.any()):
        sightings.append(sight(head, outline, profile, *WIDE))
    return sightings


def _choose_pixels(
    peaks: list[tuple[float, float]], ids: np.ndarray, objects: list[int], rng: np.random.Generator
) -> Iterator[tuple[float, float]]:
    """An object that drew no peak is fixated anywhere."""
    under = [ids[round(y), round(x)] for x, y in peaks]
    areas = np.bincount(ids.ravel() + 1, minlength=max(objects, default=0) + 2)[1:]
    for body in objects:
        if own := [peak for peak, hit in zip(peaks, under, strict=True) if hit == body]:
            yield from own[:_PEAKS_PER_OBJECT]
        elif areas[body] >= _SMALLEST:
            row, column = divmod(int(rng.choice(np.flatnonzero(ids == body))), ids.shape[1])
            yield float(column), float(row)
    others = [peak for peak, hit in zip(peaks, under, strict=True) if hit not in objects]
    yield from (others[index] for index in rng.permutation(len(others))[:_BACKGROUNDS_PER_VIEW])
