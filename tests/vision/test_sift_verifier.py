"""Verdicts on signs warped by known homographies, on real photographs, and through the command."""

import csv
import json
from dataclasses import astuple
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from fovsim.cli.match import match as match_command
from fovsim.gaze.posters.verifiers import make_verifier
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import SiftVerifier
from fovsim.vision.core.homography import corners, project
from fovsim.vision.match_picture import AMBER, GREEN, RED, draw_match

ASSETS = Path(__file__).parents[2] / "assets"
EXIT = ASSETS / "signs/exit.png"
LOOK_ALIKES = sorted(path.stem for path in ASSETS.glob("signs/exit_*"))


@cache
def picture(name):
    return cv2.cvtColor(read_image(next(ASSETS.glob(f"*/{name}.*"))), cv2.COLOR_RGB2GRAY)


@cache
def verifier_of(profile, thorough=False):
    return SiftVerifier(EXIT, profile, thorough=thorough)


@pytest.fixture(scope="module")
def verifier():
    return verifier_of("robust")


def photograph(sign, width=490, roll=0, slant=0, centre=(320, 240), blur=1.0, noise=3.0, seed=0):
    """A telephoto frame of a 10:7 sign on a brick wall, and the sign's true corners."""
    rng = np.random.default_rng(seed)
    flat = np.array([[-1, -0.7, 0], [1, -0.7, 0], [1, 0.7, 0], [-1, 0.7, 0]]) * width / 2
    turned = flat @ cv2.Rodrigues(np.radians([0.0, slant, roll]))[0].T
    outline = turned[:, :2] / (1 + turned[:, 2:] / 7300) + centre
    sign = cv2.resize(sign, (round(1.5 * width), round(1.05 * width)), interpolation=cv2.INTER_AREA)
    warp = cv2.getPerspectiveTransform(np.float32(corners(sign.shape)), np.float32(outline))
    frame = cv2.resize(picture("wall_brick_red"), (640, 480))
    cv2.warpPerspective(sign, warp, (640, 480), dst=frame, borderMode=cv2.BORDER_TRANSPARENT)
    frame = cv2.GaussianBlur(frame * cv2.resize(rng.uniform(0.5, 1.2, (2, 2)), (640, 480)), (0, 0), blur)
    return rng.normal(frame, noise).clip(0, 255).astype(np.uint8), outline


views = st.fixed_dictionaries(
    {
        "width": st.floats(300, 600),
        "slant": st.floats(-40, 40),
        "blur": st.floats(0.5, 2),
        "noise": st.floats(2, 5),
        "seed": st.integers(0, 1000),
    }
)


@settings(max_examples=15)
@given(views)
def test_the_target_is_identical_and_located(verifier, view):
    frame, outline = photograph(picture("exit"), **view)
    match = verifier.verify(frame)
    assert match.identical and match.agreed.all() and not match.contradicted and 0.75 <= match.score <= 1
    np.testing.assert_allclose(match.outline, outline, atol=1.5)
    assert np.abs(project(match.homography, match.sample_points) - match.image_points).max() < 12


@settings(max_examples=15)
@given(views, st.sampled_from(LOOK_ALIKES))
def test_look_alikes_are_found_but_contradicted(verifier, view, name):
    match = verifier.verify(photograph(picture(name), **view)[0])
    assert match.found and match.contradicted and not match.identical and not match.doubtful
    assert 0.5 <= match.score < 0.75


@pytest.mark.parametrize("profile", ["robust", "paper"])
@pytest.mark.parametrize("view", [{"roll": 30}, {"roll": 180}, {"width": 294}, {"centre": (0, 240)}])
def test_turned_scaled_or_half_visible(profile, view):
    frame, outline = photograph(picture("exit"), **view)
    match = verifier_of(profile).verify(frame)
    assert match.found and match.identical
    np.testing.assert_allclose(match.outline.mean(axis=0), outline.mean(axis=0), atol=4)


def test_paper_accepts_a_look_alike_but_not_a_blank():
    paper = verifier_of("paper")
    match = paper.verify(photograph(picture("exit_word_1"))[0])
    assert match.identical and match.agreed.all() and match.inliers >= 15
    assert not paper.verify(np.zeros((480, 640), np.uint8)).found


def test_paper_rejects_other_lettering_and_a_repeated_detail():
    paper, view = verifier_of("paper"), photograph(picture("exit"))[0]
    for frame in (photograph(picture("fire"))[0], np.tile(view[200:280, 120:200], (6, 8))):
        assert len(paper.pairs(frame).ratios) > 30 and not paper.verify(frame).found


def test_paper_judges_several_samples_from_one_set_of_features():
    samples = {name: [picture(name)] for name in ("fire", "exit")}
    frame = np.dstack([photograph(picture("exit"))[0]] * 3)
    label, match = make_verifier("sift", samples, "paper", "cpu")(frame)
    alone = SiftVerifier(picture("exit"), "paper").verify(frame)
    assert (label, match.confirmed, match.reason) == ("exit", True, alone.reason)


def test_windows_add_up_over_views_only_for_the_target(verifier):
    def agreed(name):
        centres = [(x, y) for x in (130, 510) for y in (100, 380)]
        return np.array(
            [verifier.verify(photograph(picture(name), 800, centre=c)[0]).agreed for c in centres]
        )

    assert agreed("exit").any(axis=0).all() and not agreed("exit").all(axis=1).any()
    assert not agreed("exit_print_1").any(axis=0).all()


@pytest.mark.parametrize("centre", [(0, 0), (640, 0), (0, 480), (640, 480)])
def test_a_quarter_of_the_sign_says_where_to_aim(verifier, centre):
    match = verifier.verify(photograph(picture("exit"), centre=centre)[0])
    np.testing.assert_allclose(match.outline.mean(axis=0), centre, atol=5)
    assert not match.contradicted and 0.1 < match.agreed.mean() < 0.35


def test_a_covered_word_is_where_the_windows_differ(verifier):
    frame = photograph(picture("exit"))[0]
    frame[170:240, 360:450] = 90
    match = verifier.verify(frame)
    assert match.found and not match.identical
    assert np.abs(match.windows[match.differing] - (405, 205)).max() < 70


def test_other_posters_are_not_found_and_rarely_hinted(verifier):
    posters = sorted(ASSETS.glob("posters/*"))[::2]
    matches = [verifier.verify(photograph(picture(path.stem))[0]) for path in posters]
    assert not any(match.found or match.score >= 0.5 for match in matches)
    assert sum(match.homography is not None for match in matches) <= len(posters) // 10


def test_a_few_shared_letters_are_not_a_find(verifier):
    assert not verifier.verify(picture("voltage")).found  # dangER, emERgency


def test_blank_windows_never_agree(verifier):
    frame = photograph(picture("exit"))[0]
    frame[:, 270:] = 90
    match = verifier.verify(frame)
    assert match.found and not (match.identical or match.confirmed)
    assert not match.agreed[match.windows[:, 0] > 290].any()


def test_a_sign_too_small_to_read_is_never_identical():
    thorough = verifier_of("robust", thorough=True)
    for name in ("exit", "exit_print_1"):
        match = thorough.verify(photograph(picture(name), width=70, blur=0.5)[0])
        assert match.found and not match.identical and not match.agreed.any()


def test_a_small_sign_beside_a_larger_look_alike_in_a_large_photograph(verifier):
    wall = cv2.resize(picture("wall_concrete"), (4000, 3000))
    wall[900:1110, 700:1000] = cv2.resize(picture("exit"), (300, 210), interpolation=cv2.INTER_AREA)
    wall[900:1180, 1100:1500] = cv2.resize(picture("exit_word_1"), (400, 280), interpolation=cv2.INTER_AREA)
    match = verifier.verify(wall)
    assert match.identical
    np.testing.assert_allclose(match.outline[0], (699.5, 899.5), atol=1)


@pytest.mark.parametrize("size", [(150, 105), (4000, 3000), (700, 1000)])
def test_samples_of_any_size_and_stretch(size):
    sample = cv2.resize(picture("exit"), size, interpolation=cv2.INTER_AREA)
    assert SiftVerifier(sample).verify(photograph(picture("exit"), slant=30)[0]).identical


def test_history_does_not_change_a_match(verifier):
    frame = photograph(picture("exit"), slant=20)[0]
    first = SiftVerifier(EXIT).verify(frame)
    verifier.verify(photograph(picture("exit_word_2"), 300)[0])
    np.testing.assert_equal(astuple(verifier.verify(np.dstack([frame] * 3))), astuple(first))


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_a_batch_gives_each_frames_own_match(profile):
    verifier = verifier_of(profile)
    frames = np.stack([photograph(picture(name))[0][::2, ::2] for name in ("exit", "wall_concrete")])
    batch = np.repeat(frames[..., None], 3, axis=3)
    matches = verifier.verify(batch)
    assert [match.found for match in matches] == [True, False]
    np.testing.assert_equal([*map(astuple, matches)], [astuple(verifier.verify(frame)) for frame in frames])
    with pytest.raises(InputError, match="one picture"):
        SiftVerifier(batch, profile)


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_odd_images_give_an_empty_match(profile):
    verifier, rng = verifier_of(profile, thorough=True), np.random.default_rng(0)
    for shape in [(1, 1), (1, 3000), (900, 7), (41, 40), (200, 300)]:
        for image in (np.zeros(shape), rng.random(shape), np.indices(shape).sum(axis=0) // 4 % 2 == 0):
            match = verifier.verify(image)
            assert not match.found and match.homography is None and match.windows.shape == (0, 2)
            assert len(match.agreed) > 0 and not match.agreed.any()
            assert draw_match(picture("exit"), image, match).dtype == np.uint8


@pytest.mark.parametrize("profile", ["robust", "paper"])
@pytest.mark.parametrize("sample", [np.ones((1, 1)), np.zeros((300, 400)), np.tri(300), np.eye(2, 5000)])
def test_a_plain_sample_is_refused(profile, sample):
    with pytest.raises(InputError, match="too little detail"):
        SiftVerifier(sample, profile)


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_a_sample_that_could_never_be_found_is_refused(profile):
    disc = cv2.circle(np.full((300, 400), 255, np.uint8), (200, 150), 90, 60, -1)
    thumbnail = cv2.resize(picture("exit"), (12, 8), interpolation=cv2.INTER_AREA)
    for sample in (disc, thumbnail):
        with pytest.raises(InputError, match=r"too little detail.*too few"):
            SiftVerifier(sample, profile)


@pytest.mark.parametrize("profile", ["robust", "paper"])
def test_a_narrow_banner_or_a_small_picture_is_accepted(profile):
    small = cv2.resize(picture("exit"), (80, 56), interpolation=cv2.INTER_AREA)
    for sample in (picture("exit")[200:330], small):
        assert SiftVerifier(sample, profile).verify(photograph(picture("exit"))[0]).found


def test_the_picture_shows_the_verdict(verifier):
    for name, expected in (("exit", [True, False, False]), ("exit_word_1", [False, True, True])):
        frame = photograph(picture(name))[0]
        drawn = draw_match(picture("exit"), frame, verifier.verify(frame))
        assert [(drawn == colour).all(axis=2).any() for colour in (GREEN, AMBER, RED)] == expected


def test_oxford_sequences(data):
    images = {path: read_image(path) for path in sorted(data.glob("planar/*/img*.png"))}
    found = 0
    for first in sorted(data.glob("planar/*/img1.png")):
        verifier = SiftVerifier(images[first])
        for path in images.keys() - {first}:
            if path.parent != first.parent and path.stem != "img2":
                continue  # the benchmark tries every pair
            match = verifier.verify(images[path])
            if match.found:
                assert path.parent == first.parent
                truth = np.loadtxt(path.with_name(f"H1to{path.stem[-1]}p"))
                assert np.median(np.abs(project(truth, match.sample_points) - match.image_points)) < 4
                found += 1
    assert found >= 18


def test_real_signs_stretched_onto_the_wall(data):
    for name, *box in list(csv.reader((data / "signs_close/boxes.csv").read_text().splitlines()))[1:]:
        whole = cv2.cvtColor(read_image(data / "signs_close/images" / name), cv2.COLOR_RGB2GRAY)
        left, top, right, bottom = map(int, box)
        for sample in (whole, whole[top:bottom, left:right]):
            match = SiftVerifier(sample).verify(photograph(sample, slant=25)[0])
            assert match.confirmed and match.agreed.mean() > 0.99, name


def test_command(fovsim_here, tmp_path):
    for name in ("exit", "exit_print_2", "fire"):
        Image.fromarray(photograph(picture(name))[0]).save(tmp_path / f"{name}.png")
    done = fovsim_here("match", EXIT, "exit.png", "exit_print_2.png", "fire.png", "--out", "seen", "--json")
    matches = json.loads(done.stdout)["matches"]
    assert [(match["identical"], match["confirmed"]) for match in matches] == [(True, True)] + [
        (False, False)
    ] * 2
    assert matches[1]["found"]
    assert all(read_image(tmp_path / match["picture"]).shape[0] == 480 for match in matches)


def test_command_takes_a_folder_and_outlasts_a_damaged_file(fovsim_here, tmp_path):
    (tmp_path / "broken.png").write_text("text")
    Image.new("L", (9, 9)).save(tmp_path / "dark.png")
    done = fovsim_here("match", EXIT, ".")
    assert (done.returncode, done.stdout) == (2, "dark.png: not found\n") and "broken.png" in done.stderr


def test_command_in_words(tmp_path, capsys):
    Image.fromarray(photograph(picture("exit_print_2"))[0]).save(tmp_path / "alike.png")
    match_command(EXIT, [EXIT, tmp_path / "alike.png"])
    same, alike = capsys.readouterr().out.splitlines()
    assert "found, identical" in same and "rejected: it has other print at the bottom" in alike


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["missing.png"], "no such file"),
        (["a.png", "--out", "b.png"], "--force"),
        (["a.png", "--out", "a.png", "--force"], "replace the input"),
        (["a.png", "b.png", "--out", "c.png"], "Name a folder"),
    ],
)
def test_command_refuses_and_replaces_nothing(fovsim_here, tmp_path, arguments, complaint):
    for name in ("a.png", "b.png"):
        (tmp_path / name).write_bytes(EXIT.read_bytes())
    done = fovsim_here("match", EXIT, *arguments)
    assert done.returncode == 2 and complaint in done.stderr and "Traceback" not in done.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [EXIT.read_bytes()] * 2
