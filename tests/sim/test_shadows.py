"""Shadows against plain geometry."""

import numpy as np
import pytest

from fovsim.head import Pose
from fovsim.sim.simulation import Simulation

SLAB = """<robot name="slab"><link name="slab">
<inertial><origin xyz="0.2 0 0"/><mass value="0"/>
<inertia ixx="0" iyy="0" izz="0" ixy="0" ixz="0" iyz="0"/></inertial>
<visual><geometry><box size="0.8 0.8 0.02"/></geometry></visual>
<collision><geometry><box size="0.8 0.8 0.02"/></geometry></collision>
</link></robot>"""
DOWN = Pose(0, -0.4)


@pytest.fixture
def rooms(bare_room, tmp_path):
    """With and without shadows: a slab 1 m up, and one lamp in the middle of the ceiling, 2.8 m up."""
    (tmp_path / "slab.urdf").write_text(SLAB)
    slab = {"urdf": tmp_path / "slab.urdf", "position": [1.4, 0.6, 1], "support": "fixed"}
    return [bare_room(objects=[slab], light={"lamps": 0, "unevenness": 0.8, "shadows": s}) for s in (1, 0)]


def darkening(rooms, points):
    camera = rooms[0].scenario.rig.camera("left").ideal
    x, y = np.rint(camera.project(np.array(points), DOWN)).astype(int).T
    shaded, plain = (room.renderer.render(camera, DOWN).rgb[y, x].sum(1) for room in rooms)
    return shaded / plain


def test_a_shadow_falls_where_the_lamp_projects_it(rooms):
    scale = 2.8 / 1.8
    inside, edge, outside = darkening(rooms, [[1.4 * scale, y * scale, 0] for y in (0.5, 0.2, -0.3)])
    assert inside < 0.6 and outside > 0.98
    assert edge**2 == pytest.approx((inside**2 + 1) / 2, abs=0.12)  # half the lamp is hidden there


def test_a_shadow_follows_its_body(rooms):
    for room in rooms:
        room.renderer.render(room.scenario.rig.camera("left"), DOWN)
        (slab,) = room.truth.bodies("user")
        room.world.physics.resetBasePositionAndOrientation(slab.id, (1.6, -0.6, 1), (0, 0, 0, 1))
    before, now = darkening(rooms, [[2.2, 0.9, 0], [2.2, -0.9, 0]])
    assert before > 0.98 and now < 0.6


def test_shadows_only_darken_and_move_nothing(furnished):
    plain = Simulation({"extends": "exit_signs", "light": {"shadows": 0}})
    camera = plain.scenario.rig.camera("left")
    for room in (furnished, plain):
        room.reset(5)
    shaded, even = (room.renderer.render(camera, DOWN) for room in (furnished, plain))
    assert np.array_equal(shaded.depth, even.depth) and (shaded.rgb <= even.rgb).all()
    left = shaded.rgb.sum(2) / even.rgb.sum(2).clip(1)
    assert np.median(left) > 0.95 and (left < 0.85).mean() > 0.005
