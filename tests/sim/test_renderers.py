"""`raster` against PyBullet's own camera, and against projective geometry."""

import re
import tempfile
from contextlib import closing

import cv2
import numpy as np
import pytest
import trimesh
from PIL import Image

from fovsim.head import Pose
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.render.bullet import camera_arguments
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.simulation import Simulation
from fovsim.sim.world.bullet import connect


@pytest.fixture(scope="module")
def reference():
    simulation = Simulation("exit_signs", "bullet")
    simulation.reset(3)
    return simulation


def assert_renderers_agree(simulation, camera_name, pose):
    camera = simulation.scenario.rig.camera(camera_name)
    bullet = simulation.renderer.render(camera, pose)
    raster = RasterRenderer(simulation.world).render(camera, pose)
    same = bullet.ids == raster.ids
    assert same.mean() >= 0.998
    # A body's own edges may fall either side of a pixel centre.
    assert np.quantile(np.abs(bullet.depth - raster.depth)[same], 0.9995) < 0.01
    smooth = [cv2.GaussianBlur(picture.rgb.astype(np.float32), (0, 0), 1.5) for picture in (bullet, raster)]
    difference = np.abs(smooth[0] - smooth[1]).mean(2)
    for body in np.flatnonzero(np.bincount(bullet.ids.ravel()) > 200):
        first, second = bullet.ids == body, raster.ids == body
        assert (first & second).sum() / (first | second).sum() >= 0.95
        assert difference[first].mean() < 8, simulation.world.bodies[body].item.label
    return raster


@pytest.mark.parametrize("pose", [Pose(0, 0), Pose(2, -0.3), Pose(-2.5, -0.8), Pose(0.4, 0.5, 4)])
def test_wide_views_agree(reference, pose):
    assert_renderers_agree(reference, "left", pose)


@pytest.mark.parametrize("kind", ["target", "distractor", "object", "furniture"])
def test_telephoto_views_agree(reference, kind):
    centre = reference.truth.centre(reference.truth.bodies(kind)[0])
    assert_renderers_agree(reference, "tele", reference.scenario.rig.aim(centre, np.arctan2(*centre[1::-1])))


@pytest.mark.parametrize("name", ["ycb_banana", "soap", "book_holder_2"])
def test_scanned_meshes_agree_with_pybullets_own_reading(bare_room, data, name):
    thing = {
        "urdf": data / "meshes" / name / "model.urdf",
        "position": [1.5, 0.2, 1],
        "rotation_deg": [20, 40, 60],
    }
    # Even light: `raster` shades by the file's normals, and `bullet` by those of the depth image.
    simulation = bare_room("bullet", objects=[{**thing, "support": "fixed"}], light={"unevenness": 0})
    (body,) = simulation.truth.bodies("user")
    pose = simulation.scenario.rig.aim(simulation.truth.centre(body))
    client, camera = connect(), simulation.scenario.rig.camera("tele")
    client.loadURDF(str(thing["urdf"]), *simulation.world.link_pose(body.id))
    native = np.reshape(
        client.getCameraImage(**camera_arguments(camera, pose), lightDiffuseCoeff=0)[2], (480, 640, 4)
    )
    raster = assert_renderers_agree(simulation, "tele", pose)
    on_it = raster.ids == body.id
    assert on_it.sum() > 5000
    theirs, ours = native[on_it][:, :3], raster.rgb[on_it]
    assert np.abs(theirs / theirs.mean(0) - ours / ours.mean(0)).mean() < 0.04


def test_both_follow_bodies_and_joints_as_they_move(bare_room, tmp_path):
    shape = '<origin xyz="0 0.2 0" rpy="0.3 0 0"/><geometry>{}</geometry>'
    links = "".join(
        f'<link name="{name}"><inertial><origin xyz="0 0.1 0.05"/><mass value="1"/></inertial>'
        f'<visual>{shape.format(geometry)}<material name="{name}">'
        f'<color rgba="{rgba}"/></material></visual></link>'
        for name, geometry, rgba in [
            ("a", '<box size="0.1 0.4 0.2"/>', "1 0 0 1"),
            ("b", '<box size="0.3 0.1 0.1"/>', "0 0 1 1"),
        ]
    ).replace("</inertial>", '<inertia ixx="1" iyy="1" izz="1" ixy="0" ixz="0" iyz="0"/></inertial>')
    joint = '<parent link="a"/><child link="b"/><origin xyz="0 0 0.4"/><axis xyz="1 0 0"/>'
    urdf = tmp_path / "arm.urdf"
    urdf.write_text(f'<robot name="arm">{links}<joint name="j" type="continuous">{joint}</joint></robot>')
    simulation = bare_room("bullet", objects=[{"urdf": urdf, "position": [2, 0, 1], "support": "fixed"}])
    (arm,) = simulation.truth.bodies("user")
    raster, camera = RasterRenderer(simulation.world), simulation.scenario.rig.camera("left")
    before = raster.render(camera, Pose()).ids == arm.id

    simulation.world.physics.resetBasePositionAndOrientation(arm.id, (1.5, -0.6, 1.2), (0, 0, 0, 1))
    simulation.world.physics.resetJointState(arm.id, 0, 1.0)

    after = raster.render(camera, Pose()).ids == arm.id
    assert after.sum() > 1000 and not (before & after).any()
    assert np.array_equal(assert_renderers_agree(simulation, "left", Pose()).ids == arm.id, after)


def test_a_poster_lands_where_projection_puts_it(bare_room):
    simulation = bare_room()
    sign, camera = simulation.truth.bodies("target")[0], simulation.scenario.rig.camera("tele")
    pose = simulation.scenario.rig.aim(simulation.truth.centre(sign))
    corners = camera.project(simulation.truth.corners(sign)[[1, 3, 2, 0]], pose)  # clockwise from top left
    sample = read_image(simulation.scenario.target.image)[..., 0]
    height, width = sample.shape
    edges = np.float32([[0, 0], [width, 0], [width, height], [0, height]]) - 0.5
    warp = cv2.getPerspectiveTransform(edges, corners.astype(np.float32))
    expected = cv2.warpPerspective(cv2.GaussianBlur(sample, (0, 0), 0.8), warp, camera.size)

    picture = simulation.renderer.render(camera, pose)

    inside = picture.ids == sign.id
    assert inside.sum() == pytest.approx(cv2.contourArea(corners.astype(np.float32)), rel=1e-3)
    assert np.corrcoef(expected[inside], picture.rgb[inside][:, 0])[0, 1] > 0.99
    axes, origin = camera.placement(pose)
    assert picture.depth[240, 320] == pytest.approx(
        (simulation.truth.centre(sign) - origin) @ axes[:, 2], abs=1e-3
    )


@pytest.mark.parametrize("name", ["left", "tele"])
@pytest.mark.parametrize("size", [(640, 480), (161, 121)])
def test_a_closed_room_has_no_pinholes(bare_room, name, size):
    simulation = bare_room()
    camera = simulation.scenario.rig.camera(name).resized(*size)
    poses = [Pose(), Pose(np.pi / 2), *np.random.default_rng(0).uniform(-1.5, 1.5, (60, 3))]
    for pose in poses:
        assert (simulation.renderer.render(camera, Pose(*pose)).ids >= 0).all()


@pytest.mark.parametrize("renderer", ["raster", "bullet"])
def test_fine_print_is_sharp_in_the_telephoto_and_does_not_alias_in_the_wide_view(
    bare_room, tmp_path, renderer
):
    stripes = np.tile(np.repeat([0, 255], 10), (700, 50)).astype(np.uint8)  # 2 mm wide on the wall
    Image.fromarray(stripes).save(tmp_path / "stripes.png")
    simulation = bare_room(renderer, target={"image": tmp_path / "stripes.png"})
    sign, rig = simulation.truth.bodies("target")[0], simulation.scenario.rig
    contrast = {}
    for name in ("left", "tele"):
        picture = simulation.renderer.render(rig.camera(name), rig.aim(simulation.truth.centre(sign)))
        values = picture.rgb[picture.ids == sign.id][:, 1]
        contrast[name] = values.std() / values.mean()
    assert contrast["tele"] > 0.8 and contrast["left"] < 0.1


def test_light_is_uneven(bare_room, tmp_path):
    Image.new("RGB", (8, 8), (200, 200, 200)).save(tmp_path / "plain.png")
    simulation = bare_room(room={"walls": tmp_path / "plain.png"})
    picture = simulation.renderer.render(simulation.scenario.rig.camera("left"), Pose())
    wall = picture.rgb[picture.ids == 0][:, 1]
    assert wall.max() > 1.15 * wall.min()


@pytest.mark.parametrize("of_the_user", [False, True])
def test_a_full_folder_for_temporary_files_is_named(tmp_path, full_disk, of_the_user):
    trimesh.creation.icosphere(3, 0.2).export(ball := tmp_path / "ball.ply")
    scenario = {"extends": "exit_signs", "objects": [{"mesh": ball, "position": [1, 1, 1]}] * of_the_user}
    named = f"{re.escape(tempfile.gettempdir())}: cannot be written.*TMPDIR"
    simulation = Simulation(scenario, "bullet")
    with closing(simulation), full_disk(2000), pytest.raises(InputError, match=named):
        simulation.reset(0).grab("left")
