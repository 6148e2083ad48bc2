import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import trimesh

from fovsim.envs.recognize import RecognizeEnv
from fovsim.envs.tasks import object_training
from fovsim.envs.tasks.object_training import Training, cache_path, cached_recognizer
from fovsim.experiments.episode import run_episode
from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import load_scenario
from fovsim.vision import Recognizer
from fovsim.vision.size_check import colour_areas, fit_size_check
from fovsim_agents.recognize import Recognize


def test_the_cache_key_follows_what_training_depends_on(few):
    def key(changes=None, **options):
        return cache_path(Training(load_scenario(few, changes), **options))

    assert key() == key({"name": "other"}) == key({"exhibits": {"stranger_count": 0}})
    others = [key(profile="paper"), key(rooms=5), key(masks=False), key({"light": {"tint": 0.2}})]
    assert len({key(), *others}) == 5


def test_workers_that_start_together_train_once_and_replace_a_damaged_file(
    few, model_path, tmp_path, monkeypatch
):
    calls = []

    def train(*_):
        calls.append(time.sleep(0.2))
        return Recognizer.load(model_path), []

    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(object_training, "train_in_rooms", train)
    training = Training(load_scenario(few))
    cache_path(training).write_bytes(b"half a file")
    with ThreadPoolExecutor(3) as pool:
        models = list(pool.map(lambda _: cached_recognizer(training, "cpu", None), range(3)))
    assert len(calls) == 1 and all("dice" in model.classes_ and model.model_.size_check for model in models)


def test_damage_or_a_full_disk_costs_only_the_training(model_path, few, tmp_path, monkeypatch, full_disk):
    trained, whole = Recognizer.load(model_path), model_path.read_bytes()
    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path))
    monkeypatch.setattr(object_training, "train_in_rooms", lambda *_: (trained, []))
    path = cache_path(training := Training(load_scenario(few)))
    with full_disk(100):
        assert cached_recognizer(training, "cpu", None) is trained
    unclosed = whole.index(b"}", whole.index(b"vectors.npy"))  # in an array's header
    for start, length in ((4096, len(whole)), (len(whole) // 2, 512), (unclosed, 1)):
        path.write_bytes((whole[:start] + bytes(length) + whole[start + length :])[: len(whole)])
        cached_recognizer(training, "cpu", None)
        assert Recognizer.load(path).classes_.tolist() == trained.classes_.tolist()


def test_an_unwritable_cache_is_refused_before_training(few, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path / "file"))
    with pytest.raises(InputError, match="Set FOVSIM_CACHE"):
        RecognizeEnv(few)


def test_a_users_labelled_mesh_is_a_class(tmp_path, monkeypatch):
    monkeypatch.setenv("FOVSIM_CACHE", str(tmp_path))
    (tmp_path / "cone.urdf").write_text(
        '<robot name="c"><link name="c"><inertial><mass value="0.2"/>'
        '<inertia ixx="1e-3" iyy="1e-3" izz="1e-3" ixy="0" ixz="0" iyz="0"/></inertial>'
        '<visual><geometry><mesh filename="cone.stl"/></geometry>'
        '<material name="m"><color rgba="0.8 0.1 0.8 1"/></material></visual>'
        '<collision><geometry><mesh filename="cone.stl"/></geometry></collision></link></robot>'
    )
    trimesh.creation.cone(0.06, 0.15).export(tmp_path / "cone.stl")
    objects = [{"urdf": str(tmp_path / "cone.urdf"), "position": [2, 0.3, 1], "label": "hat"}]
    scenario = {"extends": "objects", "exhibits": None, "objects": objects}
    with RecognizeEnv(scenario, training_rooms=2, max_steps=12) as env:
        result = run_episode(env, Recognize(), 0)
    assert {"truth": "hat", "answer": "hat"} in result["answers"]
    assert (result["found"], result["targets"]) == (1, 1)


def test_the_size_check_doubts_only_too_much_of_a_classs_own_colour():
    def areas(green, brown):
        image = np.repeat(np.uint8([[[30, 120, 50], [130, 90, 50]]]), [green, brown], axis=1)
        return colour_areas(image, np.ones(image.shape[:2], bool), 0.01)

    assert areas(60, 40).sum() == pytest.approx(0.01)
    rows = [areas(60 + index % 5, 10) for index in range(30)] + [areas(0, 100)] * 30
    check = fit_size_check(np.array(rows), np.repeat([0, 1], 30), np.array([True, False]))
    seen = np.array([areas(62, 10), areas(20, 10), areas(62, 900), areas(160, 10)])
    assert (check.trust(seen, np.zeros(4, int)) < 1).tolist() == [False, False, False, True]
