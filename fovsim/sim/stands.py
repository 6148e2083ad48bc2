"""Plinths that hold objects at the height where a scenario puts them."""

from functools import lru_cache

from fovsim.sim.models import Model
from fovsim.sim.plan import Item
from fovsim.sim.urdf import model_from_text

_PLINTH = """<robot name="stand"><link name="stand">
<inertial><mass value="0"/><inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
<visual>{shape}<material name="paint"><color rgba="0.8 0.78 0.74 1"/></material></visual>
<collision>{shape}</collision>
</link></robot>"""
_SHAPE = '<origin xyz="0 0 {middle}"/><geometry><box size="{depth} {width} {height}"/></geometry>'
_MARGIN = 0.06


def stand_under(item: Item) -> Item:
    low, high = item.box
    depth, width = (high - low + 2 * _MARGIN)[:2].round(2)
    x, y = (low + high)[:2] / 2
    return Item("stand", "stand", _plinth(depth, width, round(low[2] - 0.001, 3)), (x, y, 0.0))


@lru_cache(maxsize=256)
def _plinth(depth: float, width: float, height: float) -> Model:
    shape = _SHAPE.format(depth=depth, width=width, height=height, middle=height / 2)
    return model_from_text(_PLINTH.format(shape=shape), "stand")
