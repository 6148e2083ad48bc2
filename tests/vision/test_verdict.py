"""`Match.confirmed`, where the sample is a snapshot and the image another one."""

import csv
from functools import cache

import cv2
import numpy as np
import pytest

from benchmarks.drawn_signs import CHANGES, draw_design
from benchmarks.snapshots import FAULTS, phone_sample, photograph
from fovsim.inputs.errors import InputError
from fovsim.inputs.images import read_image
from fovsim.vision import SiftVerifier
from fovsim.vision.appearance.plate import find_plate
from fovsim.vision.core.homography import corners

SEEDS = range(500, 506)


@cache
def case(seed):
    rng = np.random.default_rng(seed)
    design = draw_design(rng)
    return design, SiftVerifier(phone_sample(design.picture(), rng))


def on_a_wall(sign, outline=((70, 90), (570, 70), (580, 400), (60, 380))):
    warp = cv2.getPerspectiveTransform(np.float32(corners(sign.shape)), np.float32(outline))
    frame = cv2.warpPerspective(
        cv2.GaussianBlur(sign, (0, 0), 0.8), warp, (640, 480), borderValue=(150, 120, 100)
    )
    return np.random.default_rng(0).normal(frame, 2).clip(0, 255).astype(np.uint8)


@pytest.mark.parametrize("fault", FAULTS)
def test_the_same_design_is_confirmed_under_a_fault(fault):
    frames = ((case(seed), np.random.default_rng(seed)) for seed in SEEDS)
    matches = [
        verifier.verify(photograph(design.picture(), rng, [fault])) for (design, verifier), rng in frames
    ]
    assert sum(match.confirmed for match in matches) >= len(SEEDS) - 1


@pytest.mark.parametrize("change", CHANGES)
def test_a_look_alike_is_rejected_with_its_cause(change):
    words = {"colour": "where the sample is", "mark": "a mark at the bottom", "mirror": ""}.get(
        change, "other print"
    )
    for seed in SEEDS[:3]:
        design, verifier = case(seed)
        match = verifier.verify(on_a_wall(design.changed(change, np.random.default_rng(seed)).picture()))
        assert not match.confirmed and not match.identical and words in match.reason


def test_the_difference_is_placed_on_the_arrow():
    design, verifier = case(SEEDS[0])
    sign = design.changed("arrow", np.random.default_rng(0)).picture()
    frame = np.pad(sign, [(40, 40), (40, 40), (0, 0)], constant_values=120)
    match = verifier.verify(frame)
    assert (
        np.abs(match.difference - (40 + design.width - 90, 40 + 195)).max() < 60 and "right" in match.reason
    )


@pytest.mark.parametrize(("hidden", "confirmed"), [(0.0, True), (0.25, True), (0.7, False)])
def test_what_is_in_front_only_takes_evidence_away(hidden, confirmed):
    design, verifier = case(SEEDS[1])
    frame = on_a_wall(design.picture())
    frame[:, : int(65 + 510 * hidden) * (hidden > 0)] = 200, 90, 170
    match = verifier.verify(frame)
    assert match.confirmed == confirmed and not match.contradicted
    assert 0.7 - hidden <= match.visible <= 1.2 - hidden and (match.visible > 0.97) == (hidden == 0)


def test_a_sliver_confirms_nothing():
    design, verifier = case(SEEDS[2])
    match = verifier.verify(on_a_wall(design.picture(), ((70, -250), (570, -250), (570, 100), (70, 100))))
    assert not match.confirmed and not match.contradicted and match.visible < 0.4


def test_colour_counts_only_if_both_pictures_have_it():
    design, verifier = case(SEEDS[0])
    grey = cv2.cvtColor(design.picture(), cv2.COLOR_RGB2GRAY)
    assert SiftVerifier(grey).verify(on_a_wall(design.picture())).confirmed
    assert verifier.verify(cv2.cvtColor(on_a_wall(design.picture()), cv2.COLOR_RGB2GRAY)).confirmed


@pytest.mark.parametrize(
    ("degrees", "reason"), [(50, "nothing in it"), (90, "on its side"), (180, "upside down")]
)
def test_only_an_upright_verifier_minds_the_roll(degrees, reason):
    design, any_way_up = case(SEEDS[3])
    turn = cv2.getRotationMatrix2D((320, 240), degrees, 0.75)
    frame = cv2.warpAffine(on_a_wall(design.picture()), turn, (640, 480), borderValue=(150, 120, 100))
    match = SiftVerifier(design.picture(), upright=True).verify(frame)
    assert (
        any_way_up.verify(frame).confirmed and match.confirmed == (degrees == 50) and reason in match.reason
    )


def test_any_of_several_samples_will_do():
    left, right = case(SEEDS[0])[0], case(SEEDS[0])[0].changed("arrow", np.random.default_rng(0))
    verifier = SiftVerifier([left.picture(), right.picture()])
    matches = [verifier.verify(on_a_wall(design.picture())) for design in (left, right, case(SEEDS[1])[0])]
    assert [match.confirmed for match in matches] == [True, True, False] and [
        m.sample for m in matches[:2]
    ] == [0, 1]
    with pytest.raises(InputError, match="Sample 2 has too little detail"):
        SiftVerifier([left.picture(), np.zeros((90, 90))])
    with pytest.raises(InputError, match="empty"):
        SiftVerifier([])


@pytest.mark.parametrize("seed", SEEDS)
def test_the_plate_of_a_snapshot_is_the_sign(seed):
    outline = np.array([(90, 80), (550, 80), (550, 400), (90, 400)]) + np.random.default_rng(seed).uniform(
        -45, 45, (4, 2)
    )
    plate = find_plate(on_a_wall(case(seed)[0].picture(), outline))
    np.testing.assert_allclose(plate.outline, outline, atol=7)


def test_the_blank_ground_of_a_file_is_part_of_the_sign():
    sign = np.full((400, 600, 3), 255, np.uint8)
    cv2.putText(sign, "ROOM 4", (60, 130), cv2.FONT_HERSHEY_DUPLEX, 3.5, (0, 0, 0), 9)
    np.testing.assert_allclose(find_plate(sign).outline, corners(sign.shape), atol=1e-3)


def test_real_gents_and_ladies_are_told_apart(data):
    folder = data / "station_signs"
    verifiers = {name: SiftVerifier(folder / f"samples/{name}.jpg") for name in ("gents", "ladies")}
    photo, checked = read_image(folder / "photos/blue035.jpg"), 0
    for name, thing, *points in csv.reader((folder / "truth.csv").read_text().splitlines()):
        if name == "blue035.jpg" and thing in verifiers:
            middle = np.reshape(points, (4, 2)).astype(float).mean(0)
            frame = cv2.resize(cv2.getRectSubPix(photo, (360, 270), middle.tolist()), (640, 480))
            assert [label for label, each in verifiers.items() if each.verify(frame).confirmed] == [thing]
            checked += 1
    assert checked == 3


def test_real_covers_and_boxes(data):
    cover = SiftVerifier(data / "dvd_covers/samples/063.jpg")
    assert all(cover.verify(path).confirmed for path in data.glob("dvd_covers/photos/063_*"))
    assert not cover.verify(data / "dvd_covers/photos/029_palm.jpg").confirmed
    blue_box = SiftVerifier(data / "cereal_boxes/samples/01.jpg").verify(data / "cereal_boxes/photos/e1.jpg")
    assert blue_box.found and blue_box.reason == "it is orange where the sample is blue"


def test_a_real_arrow_the_other_way_is_neither_confirmed_nor_identical(data):
    left = SiftVerifier(read_image(data / "signs_close/images/sign27.jpg")[545:972, 39:1020], thorough=True)
    same, other = (left.verify(data / f"signs_close/images/sign{number}.jpg") for number in (24, 36))
    assert same.confirmed and not (other.confirmed or other.identical)
