"""Worlds that are one mesh. The flat has two rooms, x from −3 to 3 and 3.2 to 8, and a floor at z = 0.4."""

import math
from contextlib import closing

import numpy as np
import pytest
import trimesh

from fovsim.experiments.agents import load_agent, make_env
from fovsim.experiments.episode import run_episode
from fovsim.head import Pose
from fovsim.inputs.errors import InputError
from fovsim.report.log import EpisodeLog
from fovsim.report.page import report_page
from fovsim.sim.models.model import Part
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.textures import plain_texture
from fovsim.sim.render.raster.renderer import RasterRenderer
from fovsim.sim.scenes.pieces import cut_up
from fovsim.sim.simulation import Simulation
from fovsim.sim.world.rays import cast

FLOOR = 0.4
BOXES = [
    ((-3.2, -2.7, 0.2), (8.2, 2.7, FLOOR)),
    ((-3.2, -2.7, 3.2), (8.2, 2.7, 3.4)),
    ((-3.2, -2.7, FLOOR), (-3, 2.7, 3.2)),
    ((8, -2.7, FLOOR), (8.2, 2.7, 3.2)),
    ((-3, -2.7, FLOOR), (8, -2.5, 3.2)),
    ((-3, 2.5, FLOOR), (8, 2.7, 3.2)),
    ((3, -2.5, FLOOR), (3.2, 1.5, 3.2)),  # the partition, with a gap at +y
    ((-2, -2, FLOOR), (-1, -1, 1.1)),  # a table
]
SIGN = {"image": ASSETS / "signs/exit.png"}
Z_TO_Y = trimesh.transformations.rotation_matrix(-math.pi / 2, (1, 0, 0))


def flat():
    return trimesh.util.concatenate([trimesh.creation.box(bounds=box) for box in BOXES])


@pytest.fixture(scope="module")
def mesh(tmp_path_factory):
    flat().export(path := tmp_path_factory.mktemp("scene") / "flat.ply")
    return path


def opened(world, seed=0, renderer="raster", **fields):
    simulation = Simulation(
        {"world": world if isinstance(world, dict) else {"mesh": world}, **fields}, renderer
    )
    simulation.reset(seed)
    return closing(simulation)


@pytest.mark.parametrize(
    ("name", "turned", "scale", "world"),
    [
        ("a.glb", True, 1, {}),
        ("a.glb", False, 1, {"up": "z"}),
        ("a.obj", False, 1, {}),
        ("a.obj", True, 1000, {"up": "y", "scale": 0.001}),
        ("a.ply", True, 1, {}),
        ("a.dae", False, 1, {}),
    ],
)
def test_the_camera_stands_where_the_robot_is_put(tmp_path, name, turned, scale, world):
    flat().apply_transform(Z_TO_Y if turned else np.eye(4)).apply_scale(scale).export(tmp_path / name)
    with opened(
        {"mesh": tmp_path / name, **world}, robot={"position": [1, -0.5], "yaw_deg": 90}
    ) as simulation:
        camera = simulation.scenario.rig.camera("tele")
        depths = [
            simulation.renderer.render(camera, Pose(yaw=yaw)).depth[240, 320] for yaw in (0, -math.pi / 2)
        ]
        assert depths == pytest.approx([3, 2], abs=0.002)
        assert simulation.truth.stance.position == pytest.approx((1, -0.5, FLOOR))
        assert {body.item.kind for body in simulation.world.bodies} == {"scenery"}


def test_a_search_reports_in_the_worlds_frame_and_sets_apart_what_is_out_of_sight(mesh):
    seen, hidden, backwards, high = [2.95, -1, 1.8], [8, -1, 1.8], [-2, 1, 1.7], [1, 0, 3]
    places = [seen, hidden, {"position": backwards, "yaw_deg": 180}, {"position": high, "from_ceiling": True}]
    scenario = {"world": {"mesh": mesh}, "robot": {"position": [0.2, 0.3], "yaw_deg": -130}}
    with make_env(
        agent := load_agent("predictive"), scenario={**scenario, "target": {**SIGN, "places": places}}
    ) as env:
        env.listeners.append(log := EpisodeLog(env.task.samples))
        result = run_episode(env, agent, 0)
        page = report_page(
            {**result, "scenario": "", "agent": "", "settings": {"profile": ""}}, log, env.truth
        )
    assert (result["targets"], result["found"], result["false_positives"]) == (1, 1, 0)
    assert result["detections"][0]["position"] == pytest.approx([3, -1, 1.8], abs=0.15)
    assert [each["reason"] for each in result["out_of_sight"]] == ["hidden", "facing away", "out of reach"]
    positions = np.array([each["position"] for each in result["out_of_sight"]])
    assert positions == pytest.approx(np.array([hidden, backwards, high]), abs=0.01)
    assert "more out of sight" in page and page.count('class="unseen"') == 3


def test_a_robot_anywhere_stands_clear_and_its_signs_lie_on_walls_in_sight(mesh):
    solid, places = flat(), []
    for seed in range(8):
        with opened(mesh, seed, robot={"position": "anywhere"}, target=SIGN) as simulation:
            truth = simulation.truth
            places.append(place := np.array(truth.stance.position[:2]))
            assert all(np.linalg.norm(place - place.clip(low[:2], high[:2])) > 0.3 for low, high in BOXES[2:])
            corners = truth.stance.to_world(np.vstack([truth.outline(body) for body in truth.targets()]))
            assert len(corners) == 16 and not truth.out_of_sight(truth.targets())
            assert trimesh.proximity.closest_point_naive(solid, corners)[1].max() < 0.01
    assert min(x for x, _ in places) < 3 < max(x for x, _ in places)


def test_both_renderers_agree_and_a_scan_keeps_its_colours(tmp_path):
    scan = flat()
    scan.visual.vertex_colors = np.column_stack(
        [np.full((len(scan.vertices), 2), 120), 80 + 9 * scan.vertices[:, 0]]
    ).astype(np.uint8)
    scan.export(tmp_path / "scan.ply")
    with opened(tmp_path / "scan.ply", 0, "bullet", robot={"yaw_deg": 30}, target=SIGN) as simulation:
        camera = simulation.scenario.rig.camera("left").resized(160, 120)
        ours, theirs = (
            each.render(camera, Pose()) for each in (RasterRenderer(simulation.world), simulation.renderer)
        )
        scenery = np.isin(ours.ids, [body.id for body in simulation.truth.bodies("scenery")])
        white = simulation.truth.targets()[0].item.model.parts[0].texture.image().max()
    assert (ours.ids == theirs.ids).mean() > 0.98
    assert np.abs(ours.rgb.astype(int) - theirs.rgb).mean() < 3
    assert np.abs(ours.rgb[scenery, :2].astype(int) - 120).max() <= 2
    assert 110 < white < 140


def test_things_rest_on_the_mesh(mesh):
    mug = {"urdf": ASSETS / "models/mug/model.urdf", "support": "drop"}
    objects = [{**mug, "position": position} for position in ([-1.5, -1.5, 1.15], [1, 1, 0.45])]
    with opened(mesh, objects=objects, robot={"position": [0.5, -1], "yaw_deg": 45}) as simulation:
        truth = simulation.truth
        bottoms = [truth.stance.to_world(truth.corners(body))[:, 2].min() for body in truth.bodies("user")]
        assert bottoms == pytest.approx([1.1, FLOOR], abs=0.01)
        ray = truth.stance.to_head([(5, 0, 2), (9, 0, 2)])
        assert simulation.world.physics.rayTest(*ray)[0][2] == pytest.approx(0.75, abs=0.005)


def test_pieces_are_small_and_add_up_to_the_whole():
    ball = trimesh.creation.icosphere(4, radius=20)
    arrays = (np.float32(each) for each in (ball.vertices, ball.vertex_normals, ball.vertices[:, :2]))
    pieces, triangles = cut_up([Part(*arrays, np.int32(ball.faces), plain_texture((1, 1, 1)))])
    whole = trimesh.util.concatenate([trimesh.Trimesh(piece.vertices, piece.faces) for piece in pieces])
    whole.merge_vertices()
    assert (
        whole.is_watertight
        and whole.area == pytest.approx(ball.area)
        and whole.edges_unique_length.max() <= 1
    )
    assert triangles.spheres[:, 3].max() < 8
    ways = np.random.default_rng(0).normal(size=(200, 3))
    assert cast([triangles], (0, 0, 0), ways, backs=True).distance == pytest.approx(20, abs=0.03)
    assert np.isinf(cast([triangles], (0, 0, 0), ways).distance).all()


def test_passing_over_hidden_pieces_changes_no_pixel(tmp_path):
    rng = np.random.default_rng(0)
    balls = [
        trimesh.creation.icosphere(3, 0.3).apply_translation(at)
        for at in rng.uniform((2, -2, 1), (7, 2, 3), (40, 3))
    ]
    trimesh.util.concatenate([flat(), *balls]).export(tmp_path / "balls.ply")
    with opened(tmp_path / "balls.ply", robot={"position": [0, 1.8]}) as simulation:
        scene, camera = simulation.renderer.scene, simulation.scenario.rig.camera("left")
        culled = simulation.renderer.render(camera, Pose(-0.3)).depth
        scene.spheres[:, 3] = 100
        assert np.array_equal(culled, simulation.renderer.render(camera, Pose(-0.3)).depth)


@pytest.mark.parametrize(
    ("world", "fields", "message"),
    [
        ({"scale": 1000}, {}, "world.scale"),
        ({"distance": 3}, {}, "distance is for a picture"),
        ({}, {"robot": {"position": [20, 0]}}, "outside the mesh, which spans x from -3.20 to 8.20"),
        ({}, {"robot": {"position": [3.1, 0]}}, "inside something"),
        ({}, {"robot": {"position": "somewhere"}}, "or 'anywhere'"),
        ({}, {"target": {**SIGN, "distance": [20, 30]}}, "Widen its distance"),
        ({}, {"target": {**SIGN, "places": [1, 2, 3]}}, r"\[\[x, y, z\]\]"),
        ({}, {"target": {**SIGN, "places": [[30, 2, 1]]}}, "places.0 is outside the mesh"),
        ({}, {"exhibits": {}}, "exhibits need a generated room"),
    ],
)
def test_mistakes_are_named(mesh, world, fields, message):
    with pytest.raises(InputError, match=message):
        opened({"mesh": mesh, **world}, **fields)


@pytest.mark.parametrize("name", ["house/house.glb", "warehouse/warehouse.glb", "garage/garage.gltf"])
def test_real_scenes_take_signs_in_sight(data, name):
    with opened(data / "scenes" / name, robot={"position": [0, 0]}, target=SIGN) as simulation:
        assert abs(simulation.truth.stance.position[2]) < 0.05
        assert len(targets := simulation.truth.targets()) == 4 and not simulation.truth.out_of_sight(targets)
