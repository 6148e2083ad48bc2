import pytest
from PIL import Image

from fovsim.inputs.errors import InputError
from fovsim.sim.scenario.loading import built_in_scenarios, load_scenario


@pytest.mark.parametrize("name", built_in_scenarios())
def test_a_scenario_survives_a_round_trip_through_plain_values(name):
    scenario = load_scenario(name)
    assert scenario.name == name
    assert load_scenario(scenario.model_dump(mode="json")).model_dump() == scenario.model_dump()


def test_paths_are_relative_to_the_file_that_states_them(tmp_path, caplog):
    for name in ("base/sign.png", "mine/photos [old]/b.JPG", "mine/photos [old]/a.png"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        Image.new("RGB", (4, 4)).save(tmp_path / name)
    (tmp_path / "mine/photos [old]/Thumbs.db").touch()
    (tmp_path / "base/room.yaml").write_text("extends: exit_signs\ntarget: {image: sign.png}")
    own = "extends: ../base/room.yaml\ntarget: {count: 2}\ndistractors: {images: 'photos [old]/'}"
    (tmp_path / "mine/room.yaml").write_text(own)

    scenario = load_scenario(tmp_path / "mine/room.yaml")

    assert scenario.target.image == tmp_path / "base/sign.png"
    assert (scenario.target.count, scenario.target.size) == ((2, 2), (0.2, None))
    assert [image.name for image in scenario.distractors.images] == ["a.png", "b.JPG"]
    assert "Thumbs.db" in caplog.text


@pytest.mark.parametrize("typed", ["no", "off", "010", "12", "1:30", "2024-13-01", "1_0", "="])
def test_a_name_stays_as_it_was_typed(tmp_path, typed):
    (tmp_path / "a.yaml").write_text(f"name: {typed}\nroom: {{clutter: 010}}\nexhibits: {{copies: yes}}")
    scenario = load_scenario(tmp_path / "a.yaml")
    assert (scenario.name, scenario.room.clutter, scenario.exhibits.copies) == (typed, (10, 10), True)


def test_anchors_merge_and_patterns_ignore_case_and_hidden_files(tmp_path):
    (tmp_path / "p").mkdir()
    for name in ("a.JPG", "b.jpg", "._b.jpg", "c.png"):
        (tmp_path / "p" / name).touch()
    text = (
        "distractors: &d {images: p\\*.jpg, count: 3}\nlook_alikes: {<<: *d, count: 2}\nextends: exit_signs"
    )
    (tmp_path / "a.yaml").write_text(text)
    alike = load_scenario(tmp_path / "a.yaml").look_alikes
    assert ([image.name for image in alike.images], alike.count) == (["a.JPG", "b.jpg"], (2, 2))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_windows_saves_it(tmp_path, encoding):
    text = "# Büro\r\nextends: exit_signs\r\nsensor: {shutter_seconds: 1e-3}\r\n"
    (tmp_path / "a.yaml").write_bytes(text.encode(encoding))
    assert load_scenario(tmp_path / "a.yaml").sensor.shutter_seconds == 0.001


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: exit_sign", "Did you mean 'exit_signs'"),
        ("extends: a.yaml", "circular"),
        ("room: {furnture: 3}", "room: unknown key 'furnture'. Did you mean 'furniture'"),
        ("room: {}\nroom: {}", "line 2.*'room' is repeated"),
        ("room: [", "not valid YAML"),
        ("", "key: value"),
        ("room:\n\tdoors: 1", "Replace tabs"),
        ("sensor:\n  # gain: 2", "sensor: has no value"),
        ("version: 2", "newer fovsim"),
        ("target: {image: lost.png}", "target.image: .*lost.png is not a file"),
        ("extends: exit_signs\ntarget: {size: [20, 14]}", "target.size.0"),
        ("extends: exit_signs\ntarget: {count: [5, 2]}", "target.count: a range"),
        ("distractors: {images: .}", "holds no images"),
        ("light: {tint: .nan}", "light.tint"),
        ("objects: [{mesh: a.yaml, position: [9, 0, 0]}]", "outside the room"),
        ("name: 1.10", "Put it in quotes"),
        ("name: !!int x", "cannot read 'x'"),
        ("? [a]\n: 1", "not valid YAML"),
        ("a: &a [*a]", "nested"),
        ("room: {}\n---\nroom: {}", "Remove the '---'"),
        ('target: {image: "C:\\Users\\a.png"}', "single quotes"),
        ('target: {image: "signs\\new.png"}', "single quotes"),
        ("target: {image: A.yaml}", "Did you mean 'a.yaml'"),
        ("distractors: {images: *.jpg}", "in quotes"),
        ("extends: exit_signs\ntarget: {size: [0,20, 0,14]}", "point, not a comma"),
        ("extends: exit_signs\ntarget: {size: 20 cm}", "in metres"),
        ("extends: exit_signs\ntarget: {count: yes}", "target.count"),
        ("name: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("name: " + "[" * 5000 + "]" * 5000, "nested"),
        ("a0: &a0 [1]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(9)), "values"),
    ],
    ids=lambda value: value[:12],
)
def test_a_bad_file_is_named_with_its_cause(tmp_path, text, message):
    (tmp_path / "a.yaml").write_text(text)
    with pytest.raises(InputError, match=f"a.yaml.*{message}"):
        load_scenario(tmp_path / "a.yaml")


def test_changing_one_field_of_a_rig_file_keeps_the_rest(tmp_path):
    (tmp_path / "rig.yaml").write_text("tele: {fov_deg: 10}")
    (tmp_path / "a.yaml").write_text("extends: exit_signs\nrig: rig.yaml")
    rig = load_scenario(tmp_path / "a.yaml", {"rig": {"height": 1}}).rig
    assert (rig.tele.fov_deg, rig.height) == (10, 1)
