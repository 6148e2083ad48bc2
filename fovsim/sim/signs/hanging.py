"""Hangs a scenario's signs at a site, and makes their bodies."""

import math
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from fovsim.inputs.errors import InputError
from fovsim.sim.models.files import printable
from fovsim.sim.models.model import panel
from fovsim.sim.models.textures import load_texture, load_textures
from fovsim.sim.pictures.picture import Picture
from fovsim.sim.scenario.schema import Scenario
from fovsim.sim.scenario.targets import Target
from fovsim.sim.signs.drawn import ANY_PLACE, Drawer, Ranges, draw_slant, ranges_of
from fovsim.sim.signs.light import light_among, lit
from fovsim.sim.signs.mounts import back_of, rods_above
from fovsim.sim.signs.site import Site, Spot
from fovsim.sim.signs.stated import stated_spot
from fovsim.sim.signs.wanted import LEAST_DETAIL, Sign, keep_shape, size_of, wanted_distractors, wanted_signs
from fovsim.sim.world.occluders import draw_occluders
from fovsim.sim.world.plan import PANEL_OUTLINE, Item, WorldPlan

MAX_ROLL = math.radians(1.5)
_DISTRACTOR_TRIES, _STANDING_TRIES = 40, 20
_BEFORE_A_PANORAMA = Ranges((2, 6), (0, math.radians(50)), ANY_PLACE.elevation)


class NoPlace(InputError):
    """From where the robot stands. Another place may do."""


def until_signs_fit(scenario: Scenario, lay_out: Callable[[], WorldPlan]) -> WorldPlan:
    """A robot that may stand anywhere is tried at other places, which `lay_out` must draw afresh."""
    for _ in range(_STANDING_TRIES if scenario.robot and scenario.robot.anywhere else 0):
        with suppress(NoPlace):
            return lay_out()
    return lay_out()


def with_boards(
    plan: WorldPlan, scenario: Scenario, signs: Iterable[tuple[Target | None, Item]], seed: int
) -> WorldPlan:
    """Covers targets as their `hidden` asks. `signs` are still in the world's own frame."""
    outlines = (
        (kind, plan.stance.to_head(item.corners[PANEL_OUTLINE]))
        for kind, item in signs
        if kind and kind.hidden and item.kind == "target"
    )
    return replace(plan, items=[*plan.items, *draw_occluders(scenario, outlines, seed)])


@dataclass(frozen=True, eq=False)
class Hung:
    item: Item
    spot: Spot
    target: Target | None = None
    """For a target, its kind."""
    mounts: tuple[Item, ...] = ()

    @property
    def items(self) -> tuple[Item, ...]:
        return self.item, *self.mounts


class Hanger:
    """In a `panorama` there are no walls, so all signs stand in the air.

    `colours_round` gives the pixel values round a spot, in a world that carries its own light.
    """

    def __init__(
        self,
        scenario: Scenario,
        site: Site,
        panorama: Picture | None = None,
        colours_round: Callable[[Spot], np.ndarray] | None = None,
    ) -> None:
        self._scenario, self._site = scenario, site
        self._panorama, self._colours_round = panorama, colours_round

    def signs(self, rng: np.random.Generator) -> list[Hung]:
        """Targets and look-alikes. Those with stated places come first, and the rest keep off them."""
        signs, drawer = wanted_signs(self._scenario, rng), Drawer(self._site, rng)
        return [self._hang(sign, drawer, rng) for sign in sorted(signs, key=lambda sign: not sign.place)]

    def distractors(self, rng: np.random.Generator) -> Iterator[Hung]:
        """Those that find no place are left out."""
        images, sides = wanted_distractors(self._scenario, rng)
        drawer = Drawer(self._site, rng)
        for image, texture, side in zip(images, load_textures(images, LEAST_DETAIL), sides, strict=True):
            size = keep_shape(texture, side)
            if self._panorama:
                spot = drawer.in_the_air(size, _BEFORE_A_PANORAMA)
            else:
                spot = drawer.on_a_wall(size, ANY_PLACE, _DISTRACTOR_TRIES)
            if spot:
                roll = rng.uniform(-MAX_ROLL, MAX_ROLL)
                yield Hung(self._poster("distractor", printable(image.stem), image, spot, roll), spot)

    def _hang(self, sign: Sign, drawer: Drawer, rng: np.random.Generator) -> Hung:
        site, place, size = self._site, sign.place, size_of(sign.like)
        from_ceiling = place.from_ceiling if place else None
        from_ceiling = sign.like.placement == "ceiling" if from_ceiling is None else from_ceiling
        if place and place.position:
            spot, on_wall = stated_spot(site, place.model_copy(update={"from_ceiling": from_ceiling}), size)
        elif place and place.pixel:
            spot, on_wall = self._at_pixel(sign, place.pixel, size, rng), False
        else:
            on_wall = not (from_ceiling or self._panorama)
            spot = self._drawn(sign, size, drawer.on_a_wall if on_wall else drawer.in_the_air)
        if from_ceiling and spot.normal @ (site.eye - spot.centre) < 0:  # it is printed on both sides
            spot = spot._replace(yaw=spot.yaw + math.pi)
        roll = 0.0 if place or from_ceiling else rng.uniform(-MAX_ROLL, MAX_ROLL)
        item, mounts = self._poster(sign.kind, sign.label, sign.image, spot, roll), []
        if not (on_wall or self._panorama):
            item = replace(item, leeway=(0.0, 0.0))
            mounts = [back_of(item, spot, from_ceiling), *(rods_above(site, spot) if from_ceiling else ())]
        return Hung(item, spot, sign.like if sign.kind == "target" else None, tuple(mounts))

    def _ranges(self, sign: Sign) -> Iterator[Ranges]:
        return ranges_of(
            sign.like, sign.number, self._scenario.world.distance if self._scenario.world else None
        )

    def _drawn(
        self,
        sign: Sign,
        size: tuple[float, float],
        draw: Callable[[tuple[float, float], Ranges], Spot | None],
    ) -> Spot:
        for ranges in self._ranges(sign):
            if spot := draw(size, ranges):
                return spot
        field = "target" if sign.kind == "target" else "look_alikes"
        stated = [key for key in ("distance", "height", "slant_deg") if getattr(sign.like, key)]
        remedy = f"Widen its {' or '.join(stated)}, lower" if stated else "Lower"
        x, y, _ = self._site.stance.position
        raise NoPlace(
            f"{self._scenario.name}: {field}: from ({x:z.2f}, {y:z.2f}), the head can see and reach no free "
            f"place for a {size[0]:.2f} × {size[1]:.2f} m '{sign.label}'. {remedy} {field}.count or the size "
            "(in metres), or move the robot."
        )

    def _at_pixel(
        self, sign: Sign, pixel: tuple[float, float], size: tuple[float, float], rng: np.random.Generator
    ) -> Spot:
        assert self._panorama
        ranges, way = next(self._ranges(sign)), self._panorama.point_at(pixel) - self._panorama.pivot
        centre = self._site.eye + way * rng.uniform(*ranges.distance) / np.linalg.norm(way)
        return Spot(centre, math.atan2(-way[1], -way[0]) + draw_slant(rng, ranges, 1)[0], size)

    def _poster(self, kind: str, label: str, image: Path, spot: Spot, roll: float) -> Item:
        self._site.take(spot.grid(2))
        distance = max(float(np.linalg.norm(spot.centre - self._site.eye)), 0.5)
        pixels = max(spot.size) * self._scenario.rig.camera("tele").fx / distance
        detail = (
            LEAST_DETAIL if kind == "distractor" else max(LEAST_DETAIL, 2 ** math.ceil(math.log2(pixels)))
        )
        x, y, z = spot.centre.tolist()
        model = panel(load_texture(image, detail), *spot.size)
        item = Item(kind, label, model, (x, y, z), (roll, 0.0, float(spot.yaw)), leeway=self._leeway(spot))
        return lit(item, light_among(self._colours_round(spot))) if self._colours_round else item

    def _leeway(self, spot: Spot) -> tuple[float, float]:
        """Up to whatever stands out from its wall."""
        ways = np.outer((-1, 1), spot.along)
        clear = self._site.cast(spot.centre + 0.01 * spot.normal, ways).distance - spot.size[0] / 2 - 0.05
        back, forth = clear.clip(0).tolist()
        return -back, forth
