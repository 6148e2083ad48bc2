import csv
import json
import shutil
from unittest import mock

import pytest
from PIL import Image

from fovsim.inputs import images
from fovsim.sim.scenario import loading

USERS_SCENARIO = """\
extends: exit_signs
target: {image: my_sign.jpg, size: [0.20, 0.14], count: 4}
distractors: {images: photos/, count: 24}
objects:
  - {urdf: mug/model.urdf, position: [2.2, 0.3, 1.0], label: "<script>mug"}
"""


def test_a_users_room_with_a_real_sign_photographs_and_a_scanned_mesh(fovsim_command, tmp_path, data):
    room = tmp_path / "my room"
    shutil.copytree(data / "meshes/ycb_banana", room / "mug", copy_function=shutil.copyfile)
    (room / "photos").symlink_to(data / "masks/images")
    with (data / "signs_close/boxes.csv").open() as boxes:
        name, *box = next(row for row in csv.reader(boxes) if row[0] == "sign27.jpg")
    Image.open(data / "signs_close/images" / name).crop([float(edge) for edge in box]).save(
        room / "my_sign.jpg"
    )
    (room / "room.yaml").write_text(USERS_SCENARIO)

    run = fovsim_command("search", room / "room.yaml", "--seed", 1, "--out", "report", "--json")

    result = json.loads(run.stdout)
    assert (result["targets"], result["found"], result["false_positives"]) == (4, 4, 0)
    assert result == json.loads((tmp_path / "report/result.json").read_text())
    page = (tmp_path / "report/report.html").read_text()
    assert page.count('id="fixation-') == result["fixations"]
    assert "&lt;script&gt;mug" in page and "<script" not in page and "://" not in page


def test_a_users_own_attention_and_a_second_run_that_keeps_the_first(fovsim_command, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def green(image):\n    print('noise')\n    return image[..., 1] - 1.0 * image[..., ::2].max(2)"
    )
    (tmp_path / "runs/exit_signs-0").mkdir(parents=True)
    run = fovsim_command("search", "--attention", "mine:green")
    assert run.stdout.startswith("Found 4 of 4 targets with 0 false positives")
    assert "View 1" in run.stderr
    assert [path.parent.name for path in tmp_path.glob("runs/*/report.html")] == ["exit_signs-0.2"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["exit_sign"], "exit_signs"),
        (["--out", "."], "--force"),
        (["--target", "blank.png"], "too little detail"),
    ],
)
def test_bad_input_gets_a_message_and_changes_nothing(fovsim_here, tmp_path, arguments, message):
    (tmp_path / "report.html").write_text("precious")
    Image.new("RGB", (200, 140), "green").save(tmp_path / "blank.png")
    run = fovsim_here("search", *arguments, "--json")
    assert (run.returncode, run.stdout) == (2, "")
    assert message in run.stderr and "Traceback" not in run.stderr
    assert (tmp_path / "report.html").read_text() == "precious" and not (tmp_path / "runs").exists()


def test_the_scenario_and_the_sample_are_read_once(fovsim_here):
    with (
        mock.patch.object(loading, "read_yaml", wraps=loading.read_yaml) as scenarios,
        mock.patch.object(images, "read_image", wraps=images.read_image) as pictures,
    ):
        assert fovsim_here("search").returncode == 0
    assert [call.args[0].name for call in scenarios.call_args_list].count("exit_signs.yaml") == 1
    assert pictures.call_count == 1
