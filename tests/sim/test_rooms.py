import hashlib
import itertools
import os
import subprocess
import sys

import numpy as np
import pytest
import trimesh
from PIL import Image

from fovsim.head.camera import bearing
from fovsim.inputs.errors import InputError

ONE_MESH = (
    '<robot><link name="l"><visual><geometry><mesh filename="b.obj"/></geometry></visual></link></robot>'
)
TEXTURED_TRIANGLE = "mtllib a.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nusemtl m\nf 1/1 2/1 3/1"


@pytest.mark.parametrize("seed", range(6))
def test_the_papers_room(furnished, seed):
    head, truth = furnished.reset(seed), furnished.truth
    assert len({wall.item.model.parts[0].texture for wall in truth.bodies("shell")[:4]}) == 4
    assert len({poster.item.label for poster in truth.bodies("distractor")}) >= 36
    for side, sign in enumerate(truth.bodies("target")):
        centre = truth.centre(sign)
        assert 3 < np.linalg.norm(centre - head.rig.pivot) < 3.8
        assert np.cos(bearing(centre)[0] - side * np.pi / 2) > np.cos(np.radians(31))
        head.turn_to(side * np.pi / 2)
        head.move_to(*head.rig.aim(centre, side * np.pi / 2)[:2])
        ((shown, _),) = truth.poster_shares(head.grab("tele"), [sign])
        assert shown == pytest.approx(1, abs=0.03)
    assert side == 3
    posters = [poster.item.box for poster in truth.bodies("target", "distractor")]
    for (low, high), (other_low, other_high) in itertools.combinations(posters, 2):
        assert ((low > other_high + 1e-6) | (other_low > high + 1e-6)).any()


def test_clutter_rests_where_it_was_put(furnished):
    furnished.reset(1)
    things = furnished.truth.bodies("clutter", "object")
    assert len(things) > 15
    for _ in range(240):
        furnished.world.client.stepSimulation()
    for thing in things:
        assert furnished.truth.corners(thing) == pytest.approx(thing.item.corners, abs=0.01), thing.item.label


def test_a_seed_fixes_the_room_whatever_came_before(furnished):
    first, other, again = (furnished.reset(seed).grab("left").image for seed in (5, 6, 5))
    assert np.array_equal(first, again)
    assert np.abs(first.astype(int) - other).mean() > 10


@pytest.mark.parametrize(("support", "height"), [("stand", 1.0), ("fixed", 1.0), ("drop", 0.05)])
@pytest.mark.parametrize("suffix", ["stl", "obj"])
def test_a_users_mesh_comes_to_rest(bare_room, tmp_path, support, height, suffix):
    path = tmp_path / f"my würfel.{suffix}"
    trimesh.creation.box((100, 100, 100)).export(path)
    simulation = bare_room(
        objects=[{"mesh": path, "position": [2, 0.3, 1], "scale": 0.001, "support": support}]
    )
    (cube,) = simulation.truth.bodies("user")
    assert simulation.truth.centre(cube)[2] == pytest.approx(height, abs=0.01)
    frame = simulation.head.grab("left")
    assert (simulation.truth.ids(frame.camera, frame.pose) == cube.id).sum() > 100


def test_physics_runs_with_the_clock_once_a_caller_holds_the_client(bare_room, tmp_path):
    trimesh.creation.box((0.1, 0.1, 0.1)).export(tmp_path / "cube.stl")
    simulation = bare_room(
        objects=[{"mesh": tmp_path / "cube.stl", "position": [2, 0, 1], "support": "drop"}]
    )
    (cube,), physics = simulation.truth.bodies("user"), simulation.world.physics
    physics.resetBasePositionAndOrientation(cube.id, (2, 0, 2), (0, 0, 0, 1))
    simulation.head.wait(0.4)
    assert simulation.truth.centre(cube)[2] == pytest.approx(2 - 9.81 * 0.4**2 / 2, abs=0.04)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"a.urdf": "<robot"}, "not a valid URDF"),
        ({"a.urdf": '<robot name="r"><link name="l"/></robot>'}, "no link has a <visual>"),
        ({"a.urdf": ONE_MESH}, "b.obj"),
        ({"a.obj": "hello"}, "no valid triangles"),
        ({"a.obj": TEXTURED_TRIANGLE, "a.mtl": "newmtl m\nmap_Kd lost.png"}, "lost.png"),
        ({"a.obj": "v 0 0 0\nv 90 0 0\nv 0 1 1\nf 1 2 3"}, "scale: 0.001"),
    ],
)
def test_a_broken_model_is_refused_with_its_cause(bare_room, tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    path = tmp_path / next(iter(files))
    with pytest.raises(InputError, match=message):
        bare_room(objects=[{"urdf" if path.suffix == ".urdf" else "mesh": path, "position": [2, 0, 1]}])


def test_posters_that_cannot_fit_are_refused(bare_room):
    with pytest.raises(InputError, match=r"distractors\.count"):
        bare_room(distractors={"count": 900})


def test_a_file_name_that_is_not_utf8_gives_a_label_that_reports_can_hold(bare_room, tmp_path):
    Image.new("RGB", (1, 1)).save(tmp_path / os.fsdecode(b"caf\xe9.png"))
    (poster,) = bare_room(distractors={"images": tmp_path, "count": 1}).truth.bodies("distractor")
    assert poster.item.label == "caf\N{REPLACEMENT CHARACTER}"


def test_a_later_process_sees_the_same_room_from_the_cache_without_trimesh(furnished):
    digest = hashlib.sha256(furnished.reset(2).grab("left").image).hexdigest()
    code = (
        "import fovsim, hashlib, sys; image = fovsim.open_head(seed=2).grab('left').image;"
        "print(hashlib.sha256(image).hexdigest(), 'trimesh' in sys.modules)"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == [digest, "False"]
