import json
import pickle

import cv2
import numpy as np
import pytest
from PIL import Image
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import cross_val_score
from typer.testing import CliRunner

from fovsim.cli.main import app
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import Recognizer, segment
from fovsim.vision.recognition import model_file

KINDS = {"ball": (40, (200, 40, 40)), "box": (4, (40, 160, 60)), "wedge": (3, (50, 70, 200))}


def picture(corners, colour, seed):
    """A striped polygon, at some size and angle, on a noisy grey wall; and its mask."""
    rng = np.random.default_rng(seed)
    height, width = rng.integers(100, 140, 2)
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False) + rng.uniform(-0.2, 0.2)
    outline = rng.uniform(36, 44) * np.c_[np.cos(angles), np.sin(angles)] + (width / 2, height / 2)
    mask = cv2.fillPoly(np.zeros((height, width), np.uint8), [outline.astype(np.int32)], 1) > 0
    stripes = 1 - 0.4 * (np.arange(width) // min(corners**2 // 3, 30) % 2)
    image = np.where(mask[..., None], stripes[:, None] * colour, 150) * rng.uniform(0.8, 1.1)
    return (image + rng.normal(0, 2, image.shape)).clip(0, 255).astype(np.uint8), mask


def pictures(count, first_seed=0):
    labels = list(KINDS) * count
    pairs = [picture(*KINDS[label], first_seed + index) for index, label in enumerate(labels)]
    return [image for image, _ in pairs], labels, [mask for _, mask in pairs]


IMAGES, LABELS, MASKS = pictures(4)
NEW_IMAGES, NEW_LABELS, NEW_MASKS = pictures(2, 100)
STRANGER, STRANGER_MASK = picture(5, (230, 200, 30), 0)


@pytest.fixture(scope="module")
def fitted():
    return Recognizer().fit(IMAGES, LABELS, MASKS)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"profile": "paper", "rejection": "entropy"},
        {"hmax": "modified"},
        {"profile": "paper", "hmax": "colour"},
    ],
)
def test_every_model_learns_and_survives_its_file(settings, tmp_path):
    recognizer = Recognizer(**settings).fit(IMAGES, LABELS, MASKS)
    assert recognizer.score(NEW_IMAGES, NEW_LABELS, masks=NEW_MASKS) == 1
    recognizer.save(tmp_path / "model")
    loaded = Recognizer.load(tmp_path / "model")
    assert loaded.get_params() == recognizer.get_params()
    np.testing.assert_equal(loaded.recognize(NEW_IMAGES[:2]), recognizer.recognize(NEW_IMAGES[:2]))
    assert [path.name for path in tmp_path.iterdir()] == ["model"]


def test_two_images_a_class_suffice_and_labels_may_be_numbers():
    recognizer = Recognizer().fit(IMAGES[:6], [7, 3, 5] * 2)
    assert recognizer.predict(NEW_IMAGES).tolist() == [7, 3, 5] * 2


def test_it_is_a_scikit_learn_estimator(fitted):
    expected = fitted.predict_proba(NEW_IMAGES)
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    np.testing.assert_array_equal(
        clone(fitted).fit(IMAGES, LABELS, MASKS).predict_proba(NEW_IMAGES), expected
    )
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(NEW_IMAGES), expected)
    assert is_classifier(fitted) and cross_val_score(Recognizer(), IMAGES, LABELS, cv=2).min() == 1
    with pytest.raises(NotFittedError):
        Recognizer().predict(IMAGES)


def test_a_result_does_not_depend_on_the_batch(fitted):
    together, alone = fitted.predict_proba(NEW_IMAGES)[3], fitted.predict_proba(NEW_IMAGES[3:4])[0]
    np.testing.assert_allclose(alone, together, atol=1e-4)
    assert fitted.predict_proba([]).shape == (0, 3)


def test_strangers_and_empty_masks_are_unfamiliar(fitted):
    assert fitted.is_familiar(NEW_IMAGES, NEW_MASKS).all()
    assert not fitted.is_familiar([STRANGER, IMAGES[0]], [STRANGER_MASK, np.zeros_like(MASKS[0])]).any()


def test_a_higher_novelty_rate_is_stricter(fitted):
    strict = Recognizer(novelty_rate=0.9).fit(IMAGES, LABELS, MASKS)
    before, after = (each.recognize(NEW_IMAGES, NEW_MASKS) for each in (fitted, strict))
    assert (after.familiarity < before.familiarity).all() and not after.familiar.all()


def test_a_mask_picks_one_of_two_objects(fitted):
    image = np.hstack([cv2.resize(each, (120, 120)) for each in NEW_IMAGES[:2]])
    masks = [segment(image, (x, 60)) for x in (60, 180)]
    assert fitted.predict([image, image], masks).tolist() == ["ball", "box"]


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_blank_and_tiny_pictures_give_finite_answers(profile):
    images = [np.zeros((1, 1), np.uint8), np.zeros((2, 900), np.uint8)] * 2
    masks = [np.ones(image.shape, bool) for image in images]
    result = Recognizer(profile).fit(images, [0, 0, 1, 1], masks).recognize(images, masks)
    assert np.isfinite(result.probabilities).all() and np.isfinite(result.familiarity).all()


@pytest.mark.parametrize(
    ("settings", "arguments", "message"),
    [
        ({}, (IMAGES, ["a"] * 12), "two classes"),
        ({}, ([], []), "two classes"),
        ({}, (IMAGES, None), "labels must"),
        ({}, (IMAGES[:5], LABELS[:5]), "'wedge' has only one image"),
        ({}, (IMAGES, LABELS, None, LABELS), "only one group"),
        ({}, (IMAGES, LABELS[1:]), "one entry for each"),
        ({}, (IMAGES, np.linspace(0, 1, 12)), "name or whole number"),
        ({}, (IMAGES, LABELS, MASKS[::-1]), "height and width"),
        ({}, (IMAGES[0], LABELS), "list of images"),
        ({}, (IMAGES * 1001, LABELS * 1001), "too many"),
        ({"profile": "papre"}, (IMAGES, LABELS), "Did you mean 'paper'"),
        ({"hmax": "deep"}, (IMAGES, LABELS), "Unknown hmax"),
        ({"random_state": -1}, (IMAGES, LABELS), "random_state must"),
        ({"novelty_rate": 2}, (IMAGES, LABELS), "from 0 to 1"),
    ],
)
def test_bad_training_input_is_explained(settings, arguments, message):
    with pytest.raises(InputError, match=message):
        Recognizer(**settings).fit(*arguments)


def header_with(arrays, **changes):
    return {"header": np.frombuffer(json.dumps(json.loads(bytes(arrays["header"])) | changes).encode(), "u1")}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda arrays: header_with(arrays, version=3), "Upgrade fovsim"),
        (lambda arrays: header_with(arrays, format="other"), "not a fovsim model"),
        (lambda arrays: header_with(arrays, classes=["ball"]), "damaged"),
        (lambda arrays: header_with(arrays, settings={}), "damaged"),
        (lambda arrays: {"prototypes_0": arrays["prototypes_0"][1:]}, "damaged"),
        (lambda arrays: {"vectors": arrays["vectors"] * np.nan}, "damaged"),
        (lambda arrays: {"centre": np.array([{}], object)}, "damaged"),
    ],
)
def test_an_altered_model_file_is_refused(fitted, tmp_path, change, message):
    fitted.save(tmp_path / "model.npz")
    with np.load(tmp_path / "model.npz", allow_pickle=False) as archive:
        arrays = dict(archive)
    np.savez(tmp_path / "model.npz", **arrays | change(arrays))
    with pytest.raises(InputError, match=message):
        Recognizer.load(tmp_path / "model.npz")


def test_cut_foreign_and_oversized_files_are_refused(fitted, tmp_path, monkeypatch):
    path = tmp_path / "model"
    fitted.save(path)
    whole = path.read_bytes()
    for content in (b"", whole[:5000], whole[:5000] + bytes(99) + whole[5099:], pickle.dumps(fitted)):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a fovsim model, or damaged"):
            Recognizer.load(path)
    path.write_bytes(whole)
    monkeypatch.setattr(model_file, "MAX_BYTES", 1000)
    with pytest.raises(InputError, match="unpacks to over"):
        Recognizer.load(path)


def test_a_failed_save_keeps_the_old_file(fitted, tmp_path, monkeypatch):
    def fill_the_disk(file, **arrays):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (tmp_path / "model").write_text("old")
    monkeypatch.setattr(np, "savez", fill_the_disk)
    with pytest.raises(InputError, match="No space"):
        fitted.save(tmp_path / "model")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_saving_below_a_file_is_explained(fitted, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="cannot be written"):
        fitted.save(tmp_path / "file/model")


def test_recognize_takes_folders_and_outlasts_a_damaged_file(fitted, fovsim_here, tmp_path):
    fitted.save(tmp_path / "model")
    (tmp_path / "é").mkdir()
    assert "holds no images" in fovsim_here("recognize", "model", "é").stderr
    for name in ("a broken.jpg", "notes.txt"):
        (tmp_path / "é" / name).write_text("text")
    Image.fromarray(NEW_IMAGES[1]).save(tmp_path / "é/box.PNG")
    done = fovsim_here("recognize", "model", "é", "é/box.PNG", "--json")
    assert [result["label"] for result in json.loads(done.stdout)["results"]] == ["box"]
    assert done.returncode == 2 and done.stderr.count("a broken.jpg") == done.stderr.count("notes.txt") == 1


@pytest.fixture
def command(tmp_path, monkeypatch):
    """Runs in this process: a new one would spend seconds importing scikit-learn."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(app, arguments, catch_exceptions=False)


def test_the_commands_segment_train_and_recognize(command, tmp_path):
    for index, (image, label) in enumerate(zip(IMAGES, LABELS, strict=True)):
        (tmp_path / "photos" / label).mkdir(parents=True, exist_ok=True)
        Image.fromarray(image).save(tmp_path / "photos" / label / f"{index}.png")
    for stray in ("notes.txt", "ball/list.csv", "box/broken.jpg"):
        (tmp_path / "photos" / stray).write_text("text")
    Image.fromarray(NEW_IMAGES[1]).save(tmp_path / "box.png")
    Image.fromarray(STRANGER).save(tmp_path / "stranger.png")

    masked = command("segment", "box.png", "--at", "60,60", "--out", "mask.png", "--json")
    mask = read_image(tmp_path / "mask.png")[..., 0] > 0
    assert json.loads(masked.stdout)["pixels"] == mask.sum() and (mask != NEW_MASKS[1]).mean() < 0.03

    trained = command("train", "photos", "--out", "model.npz", "--json")
    summary = json.loads(trained.stdout)
    assert summary["classes"] == dict.fromkeys(KINDS, 4) and len(summary["passed_over"]) == 3
    assert "broken.jpg" in trained.stderr

    named = command("recognize", "model.npz", "box.png", "stranger.png", "--json")
    assert [result["label"] for result in json.loads(named.stdout)["results"]] == ["box", "unknown"]
    assert "no object" in command("recognize", "model.npz", "box.png", "--at", "5,5").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("segment", "a.png", "--at", "left"), "X,Y"),
        (("segment", "a.png", "--at", "1,1", "--out", "a.png", "--force"), "replace the input"),
        (("train", ".", "--out", "a.png"), "exists already"),
    ],
)
def test_commands_explain_bad_input(command, tmp_path, arguments, message):
    (tmp_path / "a.png").write_text("precious")
    with pytest.raises(InputError, match=message):
        command(*arguments)
    assert (tmp_path / "a.png").read_text() == "precious"


def test_coil_objects_are_named_from_four_views(data):
    paths = np.array(sorted((data / "objects_coil").glob("*/*.png")))
    labels, train = np.array([p.parent.name for p in paths]), np.array([int(p.stem) % 90 == 0 for p in paths])
    assert Recognizer().fit(paths[train], labels[train]).score(paths[~train], labels[~train]) >= 0.97


def test_eth_categories_carry_over_to_new_objects(data):
    paths = np.array(sorted((data / "objects").glob("*/*.png")))
    labels, new = (
        np.array([p.parent.name[:-1] for p in paths]),
        np.array([p.parent.name[-1] == "1" for p in paths]),
    )
    assert Recognizer().fit(paths[~new], labels[~new]).score(paths[new], labels[new]) >= 0.92
