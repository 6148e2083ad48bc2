"""What the sensors are shown of a dense scan, beside the drawing of all its triangles."""

import math
from contextlib import closing

import numpy as np
import pytest
import trimesh

from benchmarks.large_scenes import scanned_building
from fovsim.head import Pose
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.render.raster.simd import as_bytes
from fovsim.sim.simulation import Simulation
from fovsim.sim.world.rays import Triangles, cast

RUG = (250, 0, 0)
POSES = [Pose(0, (turn % 3 - 1) * 0.35, turn * math.tau / 9) for turn in range(9)]


@pytest.fixture(scope="module")
def simulation(tmp_path_factory):
    """Four rooms, turned off the axes, with a ball, and a rug of two faces just clear of the rough floor."""
    path = scanned_building(tmp_path_factory.mktemp("scan") / "rooms.ply", 120_000, 2, 7)
    ball = trimesh.creation.icosphere(4, 0.5).apply_translation((-2.5, 2, 1))
    ball.visual.vertex_colors = np.uint8(127 + 120 * ball.vertex_normals)
    corners = [(x, y, 0.012) for x in (1.5, 3) for y in (-3, -1)]
    rug = trimesh.Trimesh(corners, [(0, 2, 1), (1, 2, 3)], vertex_colors=[RUG] * 4)
    whole = trimesh.util.concatenate([trimesh.load(path, process=False), ball, rug])
    whole.apply_transform(trimesh.transformations.rotation_matrix(0.5, (0, 0, 1))).export(path)
    scenario = {
        "world": {"mesh": path},
        "robot": {"position": [-0.4, 0.3], "yaw_deg": 70},
        "target": {"image": ASSETS / "signs/exit.png"},
        "randomise": {"moving_targets": {"speed": [0.2, 0.3], "share": 0.5}},
    }
    with closing(Simulation(scenario)) as opened:
        opened.reset(0)
        yield opened


def drawn(simulation, camera, pose):
    canvas = simulation.renderer.draw(camera, pose)
    rgb = as_bytes(canvas.colour, camera.width)[..., :3].astype(int)
    return rgb, canvas.inverse_depth[:, : camera.width].copy(), int(canvas.labels.max())


def test_a_wide_camera_sees_the_same_picture_from_far_fewer_faces(simulation):
    camera, renderer = simulation.scenario.rig.camera("left"), simulation.renderer
    signs, faces, covered = [body.id for body in simulation.truth.targets()], np.zeros(2), np.zeros(2)
    assert simulation.world.sliding
    for pose in POSES:
        simulation.head.wait(0.7)
        whole = renderer.render(camera, pose)
        faces[0] += renderer.canvas(*camera.size).labels.max()
        rgb, inverse_depth, count = drawn(simulation, camera, pose)
        faces[1] += count
        assert np.abs(rgb - whole.rgb).mean() < 1.5
        assert (inverse_depth > 0).all()
        assert (np.abs(inverse_depth * whole.depth - 1) < 0.02).mean() > 0.999
        on_top = np.isin(whole.ids, signs), (whole.rgb == RUG).all(2)
        assert all(np.array_equal(rgb[mask], whole.rgb[mask]) for mask in on_top)
        covered += [mask.sum() for mask in on_top]
    assert faces[1] < faces[0] / 3 and covered.min() > 500


def test_the_telephoto_and_the_ground_truth_keep_every_face(simulation):
    rig, renderer = simulation.scenario.rig, simulation.renderer
    whole = renderer.render(rig.camera("tele"), POSES[1])
    assert np.array_equal(drawn(simulation, rig.camera("tele"), POSES[1])[0], whole.rgb)
    camera, scene = rig.camera("left"), renderer.scene
    (axes, origin), truth = camera.placement(POSES[1]), renderer.render(camera, POSES[1])
    x, y = np.random.default_rng(0).integers(camera.size, size=(200, 2)).T
    ways = np.column_stack([x, y, np.ones(200)]) @ np.linalg.inv(camera.matrix).T
    hits = cast([Triangles(scene.vertices, scene.faces, scene.ranges, scene.spheres)], origin, ways @ axes.T)
    assert truth.depth[y, x] == pytest.approx(hits.distance / np.linalg.norm(ways, axis=1), abs=2e-4)
    assert np.array_equal(truth.ids[y, x], scene.body_ids[hits.part])
