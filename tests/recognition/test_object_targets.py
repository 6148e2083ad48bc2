import json
import shutil
from contextlib import closing

import cv2
import numpy as np
import pytest
import trimesh
from PIL import Image

from fovsim.envs.recognize import RecognizeEnv
from fovsim.envs.search import SearchEnv
from fovsim.envs.tasks import object_training
from fovsim.experiments.agents import default_agent
from fovsim.experiments.episode import run_episode
from fovsim.experiments.trials.conditions import plan_conditions
from fovsim.inputs.errors import InputError
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.scenario.object_targets import gather_objects, with_objects
from fovsim.sim.simulation import Simulation
from fovsim.vision import Recognizer
from fovsim_agents.recognize import Recognize

MAGENTA, GREEN = (230, 20, 220), (20, 200, 40)


def block(path, size=0.12, origin=(0, 0, 0)):
    mesh = trimesh.creation.box((size, size, size)).apply_translation(origin)
    mesh.visual.vertex_colors = (*MAGENTA, 255)
    path.parent.mkdir(exist_ok=True)
    mesh.export(path)
    return path


class ByColour:
    classes_ = ("mug", "other", "background")

    def predict_proba(self, images):
        red, green, blue = images[0][72, 96].astype(int)
        return [[1, 0, 0] if min(red, blue) > 3 * green + 30 else [0, 1, 0]]


def test_a_mesh_is_placed_found_and_scored_in_place_of_its_shipped_namesake(tmp_path):
    narrow = {"extends": "objects", "rig": {"base": None, "pan": {"min_deg": -35, "max_deg": 35}}}
    with RecognizeEnv(narrow, target=block(tmp_path / "mug.ply"), recognizer=ByColour()) as env:
        seed = next(seed for seed in range(40) if env.reset(seed=seed) and is_ahead(env))
        result = run_episode(env, Recognize(), seed)
        centre = env.truth.centre(env.referee.targets[0])
    assert (result["targets"], result["found"], result["false_positives"]) == (1, 1, 0)
    assert [each["label"] for each in result["detections"]] == ["mug"]
    assert np.linalg.norm(result["detections"][0]["position"] - centre) < 0.3


def is_ahead(env):
    x, y, _ = env.truth.centre(env.referee.targets[0])
    return abs(y) < 0.5 * x


@pytest.mark.parametrize(
    ("size", "origin", "room"),
    [(120, (900, 0, 500), {}), (0.12, (0, 0, 0), {"tables": 0, "furniture": 0}), (1.4, (0, 0, 0), {})],
    ids=["millimetres, off its origin", "no furniture", "too large for a table"],
)
def test_any_mesh_finds_a_place_in_sight(tmp_path, size, origin, room):
    examples = gather_objects(block(tmp_path / "part.stl", size, origin))
    with closing(Simulation(with_objects({"room": {"furniture": 2, **room}}, examples))) as simulation:
        simulation.reset(0)
        (body,) = (each for each in simulation.truth.bodies() if each.item.label == "part")
        assert not simulation.truth.out_of_sight([body])
        assert np.ptp(body.item.model.bounds, axis=0) == pytest.approx(0.12 if size > 100 else size)


def test_a_scan_is_named_after_its_folder_and_its_texture_is_no_photograph(tmp_path):
    mesh = block(tmp_path / "drill" / "textured.obj")
    block(tmp_path / "drill" / "nontextured.stl")
    Image.new("RGB", (8, 8)).save(tmp_path / "drill" / "texture_map.png")
    assert gather_objects(mesh) == gather_objects(mesh.parent) == {"drill": [mesh]}
    assert gather_objects(str(mesh.parent / "*.OBJ")) == {"drill": [mesh]}


@pytest.fixture
def scene(tmp_path):
    """A photograph with a magenta disc that overfills the telephoto, and a green one."""
    image = np.full((480, 640, 3), 150, np.uint8)
    cv2.circle(image, (420, 260), 70, MAGENTA, cv2.FILLED)
    cv2.circle(image, (150, 200), 60, GREEN, cv2.FILLED)
    Image.fromarray(image).save(tmp_path / "scene.png")
    return tmp_path / "scene.png"


def test_a_folder_is_a_sign_while_its_pictures_show_one_flat_face(tmp_path, scene):
    (flat := tmp_path / "flat").mkdir(), (solid := tmp_path / "solid").mkdir()
    sign = Image.open(ASSETS / "signs/exit.png").convert("RGB").resize((400, 280))
    for index, poster in enumerate(sorted((ASSETS / "posters").iterdir())[:60:20]):
        sign.rotate(6 * index, expand=True).save(flat / f"{index}.png")
        shutil.copy(poster, solid)
    assert default_agent(scene, target=[str(flat)]) == "predictive"
    assert default_agent(scene, target=[str(solid)]) == "recognize"
    assert default_agent(scene, target=[str(flat)], task="objects") == "recognize"
    assert default_agent("exit_signs", target=[str(solid)]) == "predictive"  # a room can only hang it
    assert default_agent("exit_signs", target=[str(flat), str(block(tmp_path / "a.ply"))]) == "recognize"


@pytest.fixture
def discs(monkeypatch, tmp_path):
    """Stands in for the slow training on a mesh, with a real recogniser of whole objects."""
    rng, images, labels = np.random.default_rng(0), [], []
    for label, colour in (("ball", MAGENTA), ("pea", GREEN), ("background", (60, 60, 60))):
        for _ in range(10):
            centre, radius = rng.integers(26, 39, 2).tolist(), int(rng.integers(21, 35))
            images.append(cv2.circle(np.full((64, 64, 3), 150, np.uint8), centre, radius, colour, cv2.FILLED))
            labels.append(label)
    trained = []

    def train(*_):
        trained.append(Recognizer(novelty_rate=0, layout_weight=0).fit(images, labels))
        threshold = trained[-1].model_.classifier.threshold
        threshold *= 0.3
        return trained[-1]

    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(object_training.examples, "train_recognizer", train)
    monkeypatch.setattr("fovsim.gaze.objects.framing._FROM_GRID", 30)
    return trained


def test_a_large_object_in_a_photograph_gets_its_pixel_and_a_replay_agrees(fovsim_here, scene, discs):
    pytest.importorskip("mcap")
    mesh = block(scene.with_name("ball.ply"))
    run = fovsim_here("search", scene, "--target", mesh, "--json", "--record", "run.mcap")
    (found,) = json.loads(run.stdout)["detections"]
    assert found["label"] == "ball" and np.hypot(*np.subtract(found["pixel"], (420, 260))) < 25
    assert json.loads(fovsim_here("search", "--head", "run.mcap", "--json").stdout)["detections"] == [found]
    RecognizeEnv(scene, target=mesh).close()
    assert len(discs) == 1  # the second time it came from the cache


def test_a_picture_or_a_real_head_never_gets_the_model_of_simulated_rooms(scene, tmp_path):
    (rig := tmp_path / "rig.yaml").write_text("driver: hardware")
    for options in ({"scenario": scene}, {"head": rig}):
        with pytest.raises(InputError, match="knows only simulated rooms"):
            RecognizeEnv(**options)


def test_wrong_targets_are_refused_with_a_remedy(tmp_path):
    mesh = block(tmp_path / "cube.ply")
    with pytest.raises(InputError, match="agent 'recognize'"):
        SearchEnv(target=mesh)
    with pytest.raises(InputError, match="class of the recognizer 'cube'"):
        RecognizeEnv(target=mesh, recognizer=ByColour())
    with pytest.raises(InputError, match="LABEL=PATH"):
        RecognizeEnv(target={"background": mesh})


def test_trials_hand_a_mesh_to_the_task(tmp_path):
    mesh = block(tmp_path / "cube.ply")
    (condition,) = plan_conditions("objects", "recognize", {}, [str(mesh)])
    assert condition.options == {"target": {"cube": [mesh]}}
