"""Whatever is put on a stand is still there when the search starts, and while it runs."""

import numpy as np
import pytest
import trimesh

INERTIA = '<mass value="1"/><inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/>'


def pole(path):
    trimesh.creation.box((0.03, 0.03, 0.6)).export(path / "a.stl")
    return {"mesh": path / "a.stl", "rotation_deg": [8, 0, 0]}


def lopsided(path):
    box = '<geometry><box size="0.1 0.1 0.1"/></geometry>'
    link = f'<inertial><origin xyz="0.5 0 0"/>{INERTIA}</inertial><visual>{box}</visual>'
    (path / "a.urdf").write_text(f'<robot><link name="a">{link}<collision>{box}</collision></link></robot>')
    return {"urdf": path / "a.urdf"}


def ghost(path):
    visual = '<visual><geometry><sphere radius="0.1"/></geometry></visual>'
    (path / "a.urdf").write_text(f'<robot><link name="a">{visual}</link></robot>')
    return {"urdf": path / "a.urdf"}


def ball(path):
    trimesh.creation.icosphere(2, 0.15).export(path / "a.stl")
    return {"mesh": path / "a.stl", "rotation_deg": [45, 30, 0]}


@pytest.mark.parametrize(("make", "topples"), [(pole, True), (lopsided, True), (ghost, None), (ball, None)])
def test_it_stays_where_it_was_put(bare_room, tmp_path, caplog, make, topples):
    thing = {**make(tmp_path), "position": [2, 0, 1], "label": make.__name__}
    simulation = bare_room(objects=[thing])
    (body,) = simulation.truth.bodies("user")
    assert simulation.world.physics
    simulation.world.advance(3)
    assert simulation.truth.centre(body) == pytest.approx(np.array([2, 0, 1]), abs=0.03)
    if topples:
        assert f"'{make.__name__}' would not stay on its stand" in caplog.text


def test_a_steady_object_can_still_be_moved(bare_room, tmp_path, caplog):
    trimesh.creation.box((0.1, 0.1, 0.1)).export(tmp_path / "a.stl")
    simulation = bare_room(objects=[{"mesh": tmp_path / "a.stl", "position": [2, 0, 1]}])
    (body,) = simulation.truth.bodies("user")
    simulation.world.physics.resetBaseVelocity(body.id, (0, 2, 0))
    simulation.world.advance(1)
    assert simulation.truth.centre(body)[2] < 0.2 and "stand" not in caplog.text
