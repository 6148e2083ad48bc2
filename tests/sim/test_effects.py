"""Signs' condition, the camera's processing and snapshots, against OpenCV and finer drawings."""

import cv2
import gymnasium
import numpy as np
import pytest

from fovsim.head import Pose
from fovsim.inputs.errors import InputError
from fovsim.sim.effects.condition import in_condition
from fovsim.sim.effects.developing import Recipe, develop
from fovsim.sim.scenario.effects import Condition
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.simulation import Simulation

CLEAN = {"shot_noise": 0, "read_noise": 0}


@pytest.fixture(scope="module")
def view(furnished):
    return furnished.reset(0).grab("left").image


def apart(first, second):
    return np.abs(first.astype(float) - second)


def sign_pixels(simulation):
    sign, rig = simulation.truth.bodies("target")[0], simulation.scenario.rig
    picture = simulation.renderer.render(
        rig.camera("tele").resized(160, 120), rig.aim(simulation.truth.centre(sign))
    )
    return picture.rgb[picture.ids == sign.id].astype(float)


@pytest.mark.parametrize(("quality", "size"), [(30, (640, 480)), (75, (203, 117)), (90, (64, 48))])
def test_jpeg_losses_are_libjpegs(view, quality, size):
    image = view[: size[1], : size[0]].copy()
    file = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, quality])[1]
    theirs = cv2.imdecode(file, cv2.IMREAD_COLOR)[..., ::-1]
    ours = develop(image, Recipe(jpeg_quality=quality))
    assert apart(ours, theirs).mean() < 0.45 * apart(image, theirs).mean()


@pytest.mark.parametrize("gamma", [1, 1.8, 2.6, 3])
def test_the_tone_curve_is_the_power_law(gamma):
    ramp = np.tile(np.arange(256, dtype=np.uint8)[:, None], (3, 1, 3))
    assert apart(develop(ramp, Recipe(gamma)), 255 * (ramp / 255) ** (2.2 / gamma)).max() < 1.5


def test_sharpening_is_an_unsharp_mask(view):
    grey = cv2.cvtColor(view[:101, :96, 1], cv2.COLOR_GRAY2RGB)
    kernel = np.array([[0, -0.25, 0], [-0.25, 2, -0.25], [0, -0.25, 0]])
    expected = cv2.filter2D(grey, -1, kernel, borderType=cv2.BORDER_REPLICATE)
    assert apart(develop(grey, Recipe(sharpening=1)), expected).max() <= 1


def test_smooth_edges_are_nearer_to_a_finer_drawing(bare_room):
    plain, smooth = (bare_room(sensor=CLEAN, camera={"smooth_edges": on}) for on in (False, True))
    camera, poses = plain.scenario.rig.camera("left").ideal.resized(320, 240), (Pose(0.5, 0.3),) * 3
    fine = plain.head.picture("left", camera.resized(1280, 960), poses, "")
    truth = cv2.resize(fine, camera.size, interpolation=cv2.INTER_AREA)
    before, after = (room.head.picture("left", camera, poses, "") for room in (plain, smooth))
    changed = apart(before, after).max(2) > 2
    assert 200 < changed.sum() < 3000
    assert apart(after, truth)[changed].mean() < 0.6 * apart(before, truth)[changed].mean()


def test_auto_exposure_undoes_a_dim_room_and_a_window_fools_it(bare_room):
    def wall(auto_exposure=1, **light):
        room = bare_room(room={"windows": 1}, light=light, camera={"auto_exposure": auto_exposure})
        x, y, _ = room.truth.centre(room.truth.bodies("window")[0])
        room.head.turn_to(float(np.arctan2(y, x)))
        return np.median(room.head.grab("left", (160, 120)).image)

    assert wall(0, brightness=0.6) < 0.65 * wall(0, brightness=1)
    assert wall(brightness=0.6, daylight=0.6) == pytest.approx(wall(brightness=1), rel=0.03)
    assert wall(brightness=1, daylight=3) < 0.85 * wall(brightness=1)


def test_white_balance_is_the_pairs_own_and_blur_is_an_angle(bare_room):
    def means(head):
        return np.array([head.grab(name).image.mean((0, 1)) for name in ("left", "right", "tele")])

    plain = bare_room(sensor=CLEAN).head
    left, right, tele = means(bare_room(sensor=CLEAN, camera={"white_balance": 0.2}).head) / means(plain)
    assert left == pytest.approx(right, abs=0.01) and left != pytest.approx(tele, abs=0.01)
    assert left[1] == pytest.approx(1) and 0.01 < np.abs(left - 1).max() <= 0.2
    blurred = bare_room(sensor=CLEAN, camera={"blur_deg": 5 / 640 * 3}).head.grab("tele").image
    assert apart(blurred, cv2.GaussianBlur(plain.grab("tele").image, (0, 0), 3)).max() <= 1


@pytest.mark.parametrize("renderer", ["raster", "bullet"])
def test_a_sign_that_glows_is_bright_in_the_dark(bare_room, renderer):
    dark = {"brightness": 0.05}
    unlit, glowing = (sign_pixels(bare_room(renderer, light=dark, signs={"glow": glow})) for glow in (0, 0.8))
    assert unlit.max() < 20 and glowing.max() == pytest.approx(0.8 * 250, abs=8)


@pytest.mark.parametrize("seed", range(4))
def test_each_effect_does_what_its_name_says(seed):
    board = np.kron(np.indices((8, 8)).sum(0) % 2 * 180 + 30, np.ones((16, 16))).astype(np.uint8)
    board = np.dstack([board] * 3)

    def shown(**fields):
        picture, gain, _ = in_condition(board, Condition(**fields), np.random.default_rng(seed))
        return picture * gain

    assert np.array_equal(shown(), board) and apart(shown(light=0.5), board / 2).max() <= 1
    assert shown(fading=0.5).std() == pytest.approx(board.std() / 2, rel=0.2)
    assert (shown(shadow=0.5) / board).min() == pytest.approx(0.5, abs=0.03)
    glare = (shown(glare=1, light=0.4) - 0.4 * board)[board == 30]
    assert glare.max() > 150 and -2 < glare.min() < 30
    assert shown(dirt=0.6)[board == 210].mean() < 205
    assert np.array_equal(shown(dirt={"strength": 1, "share": 0}), board)


def test_effects_vary_with_the_seed_repeat_with_it_and_move_nothing():
    field = Simulation("field_rooms")
    plain = Simulation(
        load_scenario("field_rooms", {"signs": None, "camera": None, "light": {"daylight": None}})
    )
    pictures = [
        room.reset(seed).grab("left").image for room, seed in ((field, 1), (field, 2), (field, 1), (plain, 1))
    ]
    assert np.array_equal(pictures[0], pictures[2]) and not np.array_equal(pictures[0], pictures[3])
    places = [[body.item.position for body in room.world.bodies] for room in (field, plain)]
    assert places[0][: len(places[1])] == places[1]  # boards come last


def test_the_sample_is_a_snapshot_that_the_seed_fixes():
    def samples(seeds, **snapshot):
        scenario = {"extends": "exit_signs", "snapshot": {"width": 300, **snapshot}}
        with gymnasium.make("fovsim/Search-v0", scenario=scenario).unwrapped as env:
            return [(env.reset(seed=seed), env.task.samples["exit"][0])[1] for seed in seeds]

    first, other, again = samples([0, 1, 0])
    assert 270 < first.shape[1] < 400 and np.array_equal(first, again) and not np.array_equal(first, other)
    assert np.array_equal(samples([1], seed=0)[0], first)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"signs": {"glare": 2}}, r"signs\.glare\.strength"),
        ({"signs": {"gloss": 1}}, "unknown key 'gloss'"),
        ({"camera": {"jpeg_quality": [90, 50]}}, r"camera\.jpeg_quality: a range is"),
    ],
)
def test_bad_fields_are_named(changes, message):
    with pytest.raises(InputError, match=message):
        load_scenario("exit_signs", changes)


def test_a_board_lies_behind_its_sign_in_the_same_colours(bare_room, tmp_path):
    cv2.imwrite(str(tmp_path / "plain.png"), np.full((40, 60, 3), (140, 60, 30), np.uint8))
    signs = {"light": [0.4, 1], "inks": 0.4, "board": {"places": 3}}
    room = bare_room(target={"image": tmp_path / "plain.png"}, signs=signs)
    for sign, board in zip(room.truth.bodies("target"), room.truth.bodies("mount"), strict=True):
        x, y, _ = centre = room.truth.centre(sign)
        picture = room.renderer.render(
            room.scenario.rig.camera("left"), room.scenario.rig.aim(centre, np.arctan2(y, x))
        )
        front, back = (picture.rgb[picture.ids == body.id] for body in (sign, board))
        assert len(back) / len(front) == pytest.approx(3.2 * 1.3 - 1, rel=0.2)
        assert front.mean(0) == pytest.approx(back.mean(0), abs=4)
