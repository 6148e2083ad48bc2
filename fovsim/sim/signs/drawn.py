"""Draws places for signs, within ranges of distance, height and slant, where the head sees them whole."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fovsim.sim.scenario.targets import Target
from fovsim.sim.signs.site import STAND_OFF, WALLS, Site, Spot
from fovsim.sim.world.rays import Hits

Range = tuple[float, float]
_RAYS = 3000
_TRIES = 300
_ROUGHNESS = 0.02  # metres by which a wall may depart from flat, as a scanned one does
_MARGIN = 0.02
_STEEPEST = 0.5  # of a face's normal; a scan's small faces lean more than their wall
_LEVEL_BAND = math.radians(-16), math.radians(21)
_ANY_ELEVATION = -math.pi / 2, math.pi / 2
_SLACK_SHARE, _SLACK_ANGLE = 0.02, math.radians(2)  # walls seldom offer one exact value


@dataclass(frozen=True)
class Ranges:
    distance: Range
    slant: Range
    elevation: Range = _ANY_ELEVATION
    height: Range | None = None
    spreads: bool = False
    """Whether to aim for an even spread of distances and slants, rather than of places on the walls."""
    side: int | None = None
    """The quarter of the circle to try first: ahead, left, behind or right."""


ANY_PLACE = Ranges((0.7, 100), (0, math.radians(80)), (math.radians(-25), math.radians(30)))


def ranges_of(target: Target, number: int, distance: float | None = None) -> Iterator[Ranges]:
    """What the target states, with the usual ranges for the rest; and then with wider ones."""
    slant = target.slant_deg and (math.radians(target.slant_deg[0]), math.radians(target.slant_deg[1]))
    longer = max(length or 0 for length in target.size)
    side = number % 4 if target.placement == "sides" else None
    stated = target.distance or (distance and (distance, distance))
    height = target.height or ((2.0, 2.4) if target.placement == "ceiling" else None)
    spreads = bool(stated or slant)
    usual = max(1.5, 2 * longer), max(6, 4 * longer)
    band = _ANY_ELEVATION if height else _LEVEL_BAND
    yield Ranges(stated or usual, slant or (0, math.radians(50)), band, height, spreads, side)
    yield Ranges(stated or (0.7, 30), slant or (0, math.radians(70)), _ANY_ELEVATION, target.height, spreads)


class Drawer:
    def __init__(self, site: Site, rng: np.random.Generator) -> None:
        self._site, self._rng = site, rng

    def on_a_wall(self, size: tuple[float, float], ranges: Ranges, tries: int = _TRIES) -> Spot | None:
        site, rng, seen = self._site, self._rng, self._walls_in_sight
        centres = seen.points.copy()
        if ranges.height:
            centres[:, 2] = site.stance.position[2] + rng.uniform(*ranges.height, len(centres))
        yaws = np.arctan2(seen.normals[:, 1], seen.normals[:, 0])
        fits = np.flatnonzero(self._within(centres, yaws, ranges))
        if not len(fits):
            return None
        distances, slants = self._measures(centres[fits], yaws[fits])
        if ranges.spreads:
            costs = sum(
                np.abs(v - rng.uniform(v.min(), v.max())) / (np.ptp(v) + 0.1) for v in (distances, slants)
            )
            costs = costs + rng.uniform(0, 0.15, len(fits))
        else:  # a ray stands for more wall where that is far or slanted
            costs = rng.exponential(size=len(fits)) * np.cos(slants) / distances**2
        for index in fits[np.lexsort((costs, self._strays(centres[fits], ranges)))[:tries]]:
            rough = Spot(centres[index], yaws[index], size)
            spot = self._laid_flat(rough) if site.is_free(rough) else None
            if (
                spot
                and self._within(spot.centre[None], np.array([spot.yaw]), ranges)[0]
                and site.is_free(spot)
            ):
                return spot
        return None

    def in_the_air(self, size: tuple[float, float], ranges: Ranges) -> Spot | None:
        """Clear of everything, with a little room above it and below."""
        site, rng = self._site, self._rng
        distances, azimuths = rng.uniform(*ranges.distance, _RAYS), rng.uniform(-math.pi, math.pi, _RAYS)
        rises = distances * np.sin(rng.uniform(*ranges.elevation, _RAYS))
        if ranges.height:
            rises = rng.uniform(*ranges.height, _RAYS) - site.rig.height
        level = np.sqrt((distances**2 - rises**2).clip(0))
        centres = site.eye + np.column_stack([level * np.cos(azimuths), level * np.sin(azimuths), rises])
        yaws = azimuths + math.pi + draw_slant(rng, ranges, _RAYS)
        fits = np.flatnonzero(self._within(centres, yaws, ranges))
        for index in fits[np.argsort(self._strays(centres[fits], ranges), kind="stable")[:_TRIES]]:
            spot = Spot(centres[index], yaws[index], size)
            if site.is_free(spot) and spot.centre[2] + size[1] / 2 < site.top:
                hits, own = site.look_at(spot.grid(9, 2 * _MARGIN))
                if (hits.distance > own + 0.1).all():
                    return spot
        return None

    @cached_property
    def _walls_in_sight(self) -> Hits:
        """Where rays from the pivot meet upright faces."""
        azimuths, rises = self._rng.uniform(-math.pi, math.pi, _RAYS), self._rng.normal(0, 0.25, _RAYS)
        hits = self._site.cast(self._site.eye, np.column_stack([np.cos(azimuths), np.sin(azimuths), rises]))
        upright = (hits.layer == WALLS) & (np.abs(hits.normals[:, 2]) < _STEEPEST)
        return Hits(*(values[upright] for values in hits))

    def _strays(self, centres: np.ndarray, ranges: Ranges) -> np.ndarray:
        """Whether each is to be tried late. A third of the tries are kept for the other sides."""
        quarters = np.rint((self._site.angles(centres)[0] - self._site.stance.yaw) / (math.pi / 2)) % 4
        on_side = quarters == ranges.side
        return ~on_side | (on_side.cumsum() > _TRIES * 2 // 3)

    def _measures(self, centres: np.ndarray, yaws: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Distances and slants."""
        slants = np.abs((yaws - self._site.angles(centres)[0]) % math.tau - math.pi)
        return np.linalg.norm(centres - self._site.eye, axis=1), slants

    def _within(self, centres: np.ndarray, yaws: np.ndarray, ranges: Ranges) -> np.ndarray:
        distances, slants = self._measures(centres, yaws)
        return (
            _between(distances, ranges.distance, _SLACK_SHARE * ranges.distance[0])
            & _between(slants, ranges.slant, _SLACK_ANGLE)
            & _between(self._site.angles(centres)[1], ranges.elevation, 0)
            & self._site.reaches(centres)
        )

    def _laid_flat(self, spot: Spot) -> Spot | None:
        """Turned and moved to lie on the wall, or None if that is not flat, or not wholly in sight."""
        for side, roughness in ((3, max(spot.size)), (9, _ROUGHNESS)):
            hits, _ = self._site.look_at(spot.grid(side, _MARGIN))
            offsets = (hits.points - spot.centre) @ spot.normal
            if (hits.layer != WALLS).any() or np.abs(offsets).max() > roughness:
                return None
            if side == 3:
                slope, offset = np.polyfit((hits.points - spot.centre) @ spot.along, offsets, 1)
                spot = Spot(spot.centre + offset * spot.normal, spot.yaw - math.atan(slope), spot.size)
        # Between the probes, a rough wall may stand out a little further.
        clearance = offsets.max() + np.ptp(offsets) / 2 + STAND_OFF
        return spot._replace(centre=spot.centre + clearance * spot.normal)


def draw_slant(rng: np.random.Generator, ranges: Ranges, count: int) -> np.ndarray:
    return rng.uniform(*ranges.slant, count) * rng.choice((-1, 1), count)


def _between(values: np.ndarray, bounds: Range, least_half_width: float) -> np.ndarray:
    middle, half = (bounds[0] + bounds[1]) / 2, (bounds[1] - bounds[0]) / 2
    return np.abs(values - middle) <= max(half, least_half_width)
