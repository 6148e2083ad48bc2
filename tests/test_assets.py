"""The shipped pictures and models keep the conventions in assets/README.md."""

import subprocess
import sys
from collections import Counter
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pybullet
import pytest
import trimesh
import yaml
from PIL import Image
from pybullet_utils.bullet_client import BulletClient
from scipy.spatial import KDTree

ASSETS = Path(__file__).parents[1] / "assets"
CATALOGUE = yaml.safe_load((ASSETS / "models" / "catalogue.yaml").read_text())
SMALL = [name for name, entry in CATALOGUE.items() if entry["kind"] in ("clutter", "object", "stranger")]
CARRIERS = [name for name, entry in CATALOGUE.items() if "surfaces" in entry]


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"), float)


def urdf(name):
    return str(ASSETS / "models" / name / "model.urdf")


@cache
def mesh_of(name):
    return trimesh.load_mesh(ASSETS / "models" / name / "mesh.obj", process=False)


def draw(*arguments):
    command = [sys.executable, "-m", "assets.draw", *map(str, arguments)]
    return subprocess.run(command, cwd=ASSETS.parent, capture_output=True, text=True)


@pytest.fixture(scope="module")
def client():
    connection = BulletClient(pybullet.DIRECT)
    yield connection
    connection.disconnect()


@pytest.fixture
def world(client):
    client.resetSimulation()
    client.setGravity(0, 0, -9.81)
    return client


def load_without_visuals(world, name, *pose, **options):
    return world.loadURDF(urdf(name), *pose, flags=pybullet.URDF_IGNORE_VISUAL_SHAPES, **options)


@pytest.mark.parametrize("variant", [1, 2, 3])
@pytest.mark.parametrize(("change", "heights"), [("word", (100, 140)), ("print", (45, 75))])
def test_a_look_alike_differs_in_one_word(change, heights, variant):
    target, other = (pixels(ASSETS / "signs" / f"{n}.png") for n in ("exit", f"exit_{change}_{variant}"))
    assert target.shape == other.shape == (700, 1000, 3)
    rows, columns = np.nonzero((target != other).any(axis=2))
    assert heights[0] <= np.ptp(rows) <= heights[1]
    assert 50 <= np.ptp(columns) <= 450


@pytest.mark.parametrize("path", sorted((ASSETS / "surfaces").glob("*.jpg")), ids=lambda path: path.stem)
def test_a_surface_has_no_seam(path):
    tile = pixels(path)
    assert tile.shape == (512, 512, 3)
    for image in (tile, tile.swapaxes(0, 1)):
        steps = np.abs(image - np.roll(image, 1, axis=0)).mean(axis=(1, 2))
        assert steps[0] <= 1.1 * steps[1:].max()


def test_posters_differ_even_as_thumbnails():
    posters = [Image.open(path) for path in (ASSETS / "posters").glob("*.jpg")]
    assert [max(poster.size) for poster in posters] == [1024] * 60
    thumbnails = np.array([np.ravel(poster.resize((24, 24), reducing_gap=2)) for poster in posters], float)
    differences = np.abs(thumbnails[:, None] - thumbnails).mean(axis=2)
    assert differences[np.triu_indices(60, 1)].min() > 5


def test_the_catalogue_lists_every_model():
    assert set(CATALOGUE) == {path.parent.name for path in (ASSETS / "models").glob("*/model.urdf")}
    kinds = Counter(entry["kind"] for entry in CATALOGUE.values())
    assert (kinds["object"], kinds["stranger"]) == (12, 6)
    for entry in CATALOGUE.values():
        assert ("elevation" in entry) == (entry["kind"] in ("window", "fixture"))
        assert entry.get("glows", False) == (entry["kind"] in ("window", "lamp"))


@pytest.mark.parametrize("name", CATALOGUE)
def test_a_mesh_keeps_the_conventions(name):
    mesh, (depth, width, height) = mesh_of(name), CATALOGUE[name]["size"]
    expected = [(-depth / 2, -width / 2, 0), (depth / 2, width / 2, height)]
    np.testing.assert_allclose(mesh.bounds, expected, atol=2e-4)
    assert mesh.visual.uv.min() > 0 and mesh.visual.uv.max() < 1
    assert mesh.volume > 0
    agreement = np.einsum("fi,fci->f", mesh.face_normals, mesh.vertex_normals[mesh.faces])
    assert mesh.area_faces[agreement <= 0].sum() < 1e-3 * mesh.area
    assert mesh.edges_unique_length.max() < 0.6 * np.sqrt(2) + 1e-3
    link = ElementTree.parse(urdf(name)).find("link")
    assert len(link.findall("visual")) == 1
    assert {shape.tag for shape in link.findall("collision/geometry/*")} <= {"box", "cylinder", "sphere"}
    if name in SMALL:
        assert 600 <= len(mesh.faces) <= 2500
        assert 0.05 <= max(depth, width, height) <= 0.3


@pytest.mark.parametrize("name", CATALOGUE)
def test_no_two_faces_fight_for_depth(name):
    mesh = mesh_of(name)
    # Undersides on the floor and backs against the wall are never seen.
    hidden = (mesh.triangles[..., 2].max(axis=1) < 1e-4) | (mesh.area_faces < 1e-6)
    if CATALOGUE[name]["kind"] in ("door", "window", "fixture"):
        hidden |= mesh.triangles[..., 0].max(axis=1) < mesh.bounds[0, 0] + 1e-4
    triangles, normals = mesh.triangles[~hidden], mesh.face_normals[~hidden]
    centres = triangles.mean(axis=1)
    planes = np.column_stack([normals, 10 * (normals * centres).sum(axis=1)])
    pairs = KDTree(planes).query_pairs(2e-3, output_type="ndarray")
    first, second = np.concatenate([pairs, pairs[:, ::-1]]).T
    weights = trimesh.triangles.points_to_barycentric(triangles[first], centres[second])
    assert not (weights > 0.01).all(axis=1).any()


@pytest.mark.parametrize("name", SMALL)
def test_a_small_thing_rests_upright(world, name):
    floor = world.createCollisionShape(pybullet.GEOM_BOX, halfExtents=(1, 1, 0.1))
    world.createMultiBody(0, floor, basePosition=(0, 0, -0.1))
    body = load_without_visuals(world, name, (0, 0, 0.004), world.getQuaternionFromEuler((0.02, 0.02, 1)))
    start = np.subtract(world.getBasePositionAndOrientation(body)[0], (0, 0, 0.004))
    for _ in range(480):
        world.stepSimulation()
    position, orientation = world.getBasePositionAndOrientation(body)
    assert abs(position[2] - start[2]) < 0.002
    assert np.linalg.norm(position - start) < 0.01
    assert np.abs(world.getEulerFromQuaternion(orientation)[:2]).max() < 0.04


@pytest.mark.parametrize("name", CARRIERS)
def test_a_surface_is_solid_and_free(world, name):
    carrier = load_without_visuals(world, name, useFixedBase=True)
    world.performCollisionDetection()  # until then, rays use bounds from before the body was placed
    for surface in CATALOGUE[name]["surfaces"]:
        half = np.array([*surface["size"], 0]) / 2
        low, high = surface["centre"] - half, surface["centre"] + half + (0, 0, surface["clearance"])
        spots = [(x, y) for x in np.linspace(low[0], high[0], 9) for y in np.linspace(low[1], high[1], 9)]
        hits = world.rayTestBatch([(*s, high[2]) for s in spots], [(*s, low[2] - 0.01) for s in spots])
        assert {hit[0] for hit in hits} == {carrier}
        np.testing.assert_allclose([hit[3][2] for hit in hits], low[2], atol=0.002)
        vertices = mesh_of(name).vertices
        assert not ((vertices > low + 1e-3) & (vertices < high - 1e-3)).all(axis=1).any()


@pytest.mark.parametrize(("name", "channel"), [("dice", 0), ("bottle", 1), ("toy_car", 2)])
def test_pybullet_shows_the_texture(world, name, channel):
    world.loadURDF(urdf(name))
    view = world.computeViewMatrix((0.5, 0.2, 0.4), (0, 0, 0.1), (0, 0, 1))
    _, _, colour, _, ids = world.getCameraImage(96, 96, view, world.computeProjectionMatrixFOV(35, 1, 0.1, 2))
    mean = np.reshape(colour, (-1, 4))[np.ravel(ids) >= 0, :3].mean(axis=0)
    assert mean.argmax() == channel
    assert np.ptp(mean) > 15


def test_drawing_repeats_exactly(tmp_path):
    for run in ("first", "second"):
        assert draw("surfaces", "--out", tmp_path / run).returncode == 0
    for shipped in (ASSETS / "surfaces").glob("*.jpg"):
        first, second = (tmp_path / run / "surfaces" / shipped.name for run in ("first", "second"))
        assert first.read_bytes() == second.read_bytes()


def test_drawing_refuses_an_unknown_part(tmp_path):
    result = draw("sings", "--out", tmp_path)
    assert result.returncode == 2
    assert "choose from signs" in result.stderr
    assert not list(tmp_path.iterdir())
