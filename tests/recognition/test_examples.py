import json
import shutil

import cv2
import numpy as np
import pytest

from fovsim.envs.training.examples import staged, train_recognizer
from fovsim.experiments.image_folders import read_class_folders
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.studio.turntable import load_object, turntable
from fovsim.vision import Recognizer

DUCK = ASSETS / "models/rubber_duck/model.urdf"
POSTER = ASSETS / "posters/metro_map_1.jpg"


def write_cube(folder, name="cube", side=0.1, texture=True):
    folder.mkdir(parents=True, exist_ok=True)
    lines = [f"v {x * side} {y * side} {z * side}" for x, y, z in np.ndindex(2, 2, 2)]
    lines += ["vt 0 0", "vt 1 0", "vt 1 1", "vt 0 1"]
    if texture:
        lines += [f"mtllib {name}.mtl", "usemtl print"]
        (folder / f"{name}.mtl").write_text("newmtl print\nmap_Kd print.jpg\nmap_Bump bumps.jpg\n")
        for picture in ("print.jpg", "bumps.jpg"):
            shutil.copy(POSTER, folder / picture)
    for face in ("1243", "5786", "1562", "3487", "1375", "2684"):
        lines.append("f " + " ".join(f"{corner}/{place}" for place, corner in enumerate(face, 1)))
    (folder / f"{name}.obj").write_text("\n".join(lines))
    return folder / f"{name}.obj"


def on_grey(cut_out):
    side = round(1.15 * max(cut_out.shape))
    top, left = (side - len(cut_out)) // 2, (side - cut_out.shape[1]) // 2
    picture = np.full((side, side, 3), 120, np.uint8)
    np.copyto(
        picture[top:, left:][: len(cut_out), : cut_out.shape[1]], cut_out[..., :3], where=cut_out[..., 3:] > 0
    )
    return picture


def views_of(path, count=8):
    with turntable(220) as table:
        return [on_grey(each) for each in table.cut_outs(load_object(path), count, np.random.default_rng(7))]


def test_one_mesh_is_told_from_other_things_and_survives_its_file(tmp_path):
    recognizer = train_recognizer({"duck": [DUCK]}, pictures=60)
    ducks, others = views_of(DUCK), [*views_of(ASSETS / "models/mug/model.urdf"), read_image(POSTER)]
    result = recognizer.recognize(ducks + others)
    assert recognizer.classes_.tolist() == ["background", "duck"]
    assert result.familiar[: len(ducks)].mean() > 0.5 and not result.familiar[len(ducks) :].any()
    assert (result.familiar == (result.labels == "duck")).all()
    recognizer.save(tmp_path / "duck.npz")
    loaded = Recognizer.load(tmp_path / "duck.npz")
    np.testing.assert_array_equal(loaded.recognize(ducks + others).familiarity, result.familiarity)
    with np.load(tmp_path / "duck.npz") as whole:
        for name in ("tuned_parts", "print_owners"):
            np.savez(tmp_path / "cut.npz", **{**whole, name: whole[name][1:]})
            with pytest.raises(InputError, match="damaged"):
                Recognizer.load(tmp_path / "cut.npz")


def test_a_mesh_looks_the_same_in_any_units(tmp_path):
    metres, millimetres = (views_of(write_cube(tmp_path / str(side), side=side), 2) for side in (0.1, 100))
    assert all(cv2.absdiff(one, other).mean() < 1 for one, other in zip(metres, millimetres, strict=True))


def test_a_seed_fixes_the_pictures_and_each_shows_its_own_class_most(tmp_path):
    photograph = cv2.circle(np.full((90, 120, 3), 200, np.uint8), (60, 45), 30, (200, 20, 20), -1)
    examples = {"zinc": [write_cube(tmp_path)], "apple": [photograph]}
    first, second = (
        staged(examples, 6, 8, 64, np.random.default_rng(0), lambda steps, _: steps) for _ in "ab"
    )
    np.testing.assert_array_equal(first.images, second.images)
    assert first.labels == ["apple"] * 6 + ["zinc"] * 6 + ["background"] * 8
    for owners, own in zip(first.owners[:12], [0] * 6 + [2] * 6, strict=True):
        assert np.mean(owners[16:48, 16:48] == own) > 0.3


def test_the_files_of_a_mesh_are_neither_photographs_nor_strays(tmp_path):
    box, scan = write_cube(tmp_path / "box"), write_cube(tmp_path / "scan/meshes")
    write_cube(tmp_path / "box", "hull", texture=False)
    shutil.copy(POSTER, tmp_path / "box/photo.jpg")
    shutil.copytree(DUCK.parent, tmp_path / "duck")
    notes = []
    folders = read_class_folders(tmp_path, notes.append)
    assert folders.meshes == {"box": [box], "duck": [tmp_path / "duck/model.urdf"], "scan": [scan]}
    assert folders.labels == ["box"]
    assert len(notes) == 1 and "hull.obj" in notes[0]


def colours(pictures):
    return pictures[:, 56:112, 56:112].mean(axis=(1, 2))


def test_commands_train_on_meshes_with_a_function_and_ask_for_it_again(tmp_path, fovsim_here, monkeypatch):
    monkeypatch.setattr("fovsim.envs.training.examples.STAGED_IMAGES", 8)
    monkeypatch.setattr(np, "test_colours", colours, raising=False)
    write_cube(tmp_path / "classes/box")
    model, function = tmp_path / "model.npz", ("--features", "numpy:test_colours")
    trained = json.loads(
        fovsim_here("train", tmp_path / "classes", "--out", model, "--json", *function).stdout
    )
    assert (trained["classes"], trained["meshes"], trained["images"]) == ({"box": 1}, 1, 0)
    named = json.loads(fovsim_here("recognize", model, POSTER, "--json", *function).stdout)
    assert set(named["results"][0]["probabilities"]) == {"background", "box"}
    refusal = fovsim_here("recognize", model, POSTER)
    assert refusal.returncode and "--features" in refusal.stderr


@pytest.mark.parametrize(
    ("examples", "message"),
    [
        ({}, "1 to 100 classes"),
        ({"mug": ["absent.obj"]}, "absent.obj"),
        ({"mug": []}, "at least one"),
        ({"background": [np.zeros((9, 9))]}, "Rename"),
    ],
)
def test_unusable_examples_are_explained(examples, message):
    with pytest.raises(InputError, match=message):
        train_recognizer(examples)
