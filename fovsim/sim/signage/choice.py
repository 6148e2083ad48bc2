"""Which signs a seed's room has, and which of them is sought."""

from typing import NamedTuple

import numpy as np

from fovsim.sim.scenario.signage import Signage
from fovsim.sim.signage.designs import CHOICES, KINDS, PLACES, Design


class Signs(NamedTuple):
    designs: list[Design]
    """All of one colour, each with another place's name, and the kinds in turn."""
    target: int


def draw_signs(spec: Signage, seed: int) -> Signs:
    rng = np.random.default_rng([seed, 31])
    colour, target = int(rng.integers(CHOICES[2])), int(rng.integers(spec.count))
    places = rng.permutation(PLACES[spec.split]).tolist()
    headlines = rng.integers(CHOICES[3], size=spec.count).tolist()
    kinds = [KINDS.index(spec.kinds[index % len(spec.kinds)]) for index in range(spec.count)]
    if spec.number is not None:
        sought = Design.numbered(spec.number)
        if fellows := [index for index, kind in enumerate(kinds) if kind == sought.kind]:
            target = fellows[target % len(fellows)]
        places = [place for place in places if place != sought.place]
        places.insert(target, sought.place)
        colour, kinds[target], headlines[target] = sought.colour, sought.kind, sought.headline
    designs = [Design(places[index], kind, colour, headlines[index]) for index, kind in enumerate(kinds)]
    return Signs(designs, target)
