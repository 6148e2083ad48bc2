import subprocess
import sys

import pytest
from PIL import Image

from fovsim.experiments import image_folders
from fovsim.experiments.image_folders import read_class_folders
from fovsim.inputs.errors import InputError


def make(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        if "broken" in name:
            (folder / name).write_text("text")
        else:
            Image.new("RGB", (640, 20)).save(folder / name)


def test_strays_are_reported_and_large_images_reduced(tmp_path):
    make(tmp_path, "a/1.png", "a/2.JPG", "a/deeper/3.png", "b/1.png", "b/2.png", "c/broken.txt", "loose.png")
    notes = []
    photographs = read_class_folders(tmp_path, notes.append)
    assert photographs.labels == ["a", "a", "b", "b"] and photographs.images[0].shape == (10, 320, 3)
    assert {note.split(": ")[0] for note in notes} == {
        str(tmp_path / name) for name in ("a/deeper", "c", "c/broken.txt", "loose.png")
    }


@pytest.mark.parametrize(
    ("names", "message"),
    [
        ((), "no such folder"),
        (("1.png", "2.png"), "no classes"),
        (("a/1.png", "a/2.png", "b/1.png", "b/broken.png"), "b: only one usable image"),
        ([f"a/{index}.png" for index in range(6)], "too many"),
    ],
)
def test_an_unusable_folder_is_explained(tmp_path, monkeypatch, names, message):
    monkeypatch.setattr(image_folders, "MAX_PHOTOGRAPHS", 5)
    make(tmp_path / "photos", *names)
    with pytest.raises(InputError, match=message):
        read_class_folders(tmp_path / "photos", print)


def test_masks_belief_and_naming_do_not_wait_for_scikit_learn():
    modules = (
        "experiments.image_folders",
        "vision.recognition.model_file",
        "vision.segmentation.segmenter",
        "vision.belief",
    )
    code = f"import sys, fovsim.{', fovsim.'.join(modules)}; print(*sys.modules)"
    assert "sklearn" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()
