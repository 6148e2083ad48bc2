"""The attention alone, on drawn wide views whose truth is the drawing's own geometry."""

import cv2
import numpy as np
import pytest

from benchmarks.snapshots import phone_sample
from fovsim.gaze.attention.predictive import PredictiveAttention
from fovsim.gaze.events import Candidate, Fixation
from fovsim.gaze.view import View
from fovsim.head import Frame, Rig
from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.vision.match import Match

EXIT, FIRE, VOLTAGE = (read_image(ASSETS / f"signs/{name}.png") for name in ("exit", "fire", "voltage"))
LONG = np.full((80, 960, 3), (20, 60, 150), np.uint8)
cv2.putText(LONG, "PLATFORMS 1 TO 4  >>  WAY OUT", (15, 60), cv2.FONT_HERSHEY_DUPLEX, 1.7, (255,) * 3, 4)
RIG = Rig.model_validate({eye: {"distortion": [0] * 5} for eye in ("left", "right")})
SQUARE = np.array([[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]])


def corners(sign, centre, width, roll=0):
    turn = cv2.getRotationMatrix2D((0, 0), roll, 1)[:, :2]
    return SQUARE * (width, width * len(sign) / sign.shape[1]) @ turn.T + centre


def view_of(*hung, metres=3.0, pan=0.0, index=0):
    """Each of `hung` is a picture and its corners, on a wall that faces the cameras."""
    wall = np.full((960, 1280, 3), (190, 180, 165), np.uint8)
    for sign, outline in hung:
        scale = min(1, 3 * np.ptp(outline, axis=0).max() / sign.shape[1])
        small = cv2.resize(sign, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        edges = (SQUARE + 0.5) * small.shape[1::-1] - 0.5
        warp = cv2.getPerspectiveTransform(np.float32(edges), np.float32(2 * outline + 0.5))
        cv2.warpPerspective(small, warp, (1280, 960), wall, borderMode=cv2.BORDER_TRANSPARENT)
    left = cv2.resize(wall, (640, 480), interpolation=cv2.INTER_AREA)
    left = cv2.add(left, np.random.default_rng(0).integers(0, 5, left.shape, np.uint8))
    right = np.roll(left, -round(RIG.camera("left").fx * 0.12 / metres), axis=1)
    eyes = {"left": left, "right": right}
    return View(*(Frame(image, 0, pan, 0, 0, RIG.camera(eye)) for eye, image in eyes.items()), index)


def primed(**samples):
    attention = PredictiveAttention()
    attention.prime_all(samples)
    return attention


def likely(attention, view):
    return [proposal for proposal in attention.propose(view) if proposal.score > 0.15]


def confirm(attention, proposal):
    view, point = proposal.view, proposal.view.point_at(proposal.pixel)
    match = Match(found=True, confirmed=True)
    attention.learn(
        Fixation(view.left, point, match, 1, Candidate(proposal, point, view), label=proposal.label)
    )


@pytest.mark.parametrize(
    ("sign", "width", "roll"),
    [(EXIT, 10, 0), (EXIT, 30, 50), (FIRE, 45, -35), (VOLTAGE, 185, 5), (LONG, 70, 0), (LONG, 185, -20)],
)
def test_a_snapshot_leads_once_to_a_sign_of_any_size_shape_and_roll(sign, width, roll):
    outline = corners(sign, (250.3, 200.6), width, roll)
    attention = primed(sign=[phone_sample(sign, np.random.default_rng(1))])
    (lead,) = likely(attention, view_of((sign, outline)))
    assert lead.outline == pytest.approx(outline, abs=1.5 + 0.03 * width)


@pytest.mark.parametrize("cover", [np.s_[:, :200], np.s_[-140:], np.s_[:310, -450:]])
def test_a_fifth_may_be_hidden(cover):
    hidden = EXIT.copy()
    hidden[cover] = 90, 50, 30
    (lead,) = likely(primed(exit=[EXIT]), view_of((hidden, corners(EXIT, (400, 300), 26))))
    assert lead.pixel == pytest.approx((400, 300), abs=1) and lead.score > 0.7


def test_a_grey_sample_finds_a_coloured_sign():
    grey = cv2.cvtColor(cv2.cvtColor(FIRE, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)
    (lead,) = likely(primed(fire=[grey]), view_of((FIRE, corners(FIRE, (100, 90), 24))))
    assert lead.pixel == pytest.approx((100, 90), abs=1)


def test_a_blur_of_the_right_colour_comes_first():
    green, red = (np.full((70, 100, 3), sign.mean((0, 1)), np.uint8) for sign in (EXIT, FIRE))
    view = view_of((red, corners(red, (200, 200), 40)), (green, corners(green, (420, 150), 40, 30)))
    first = primed(exit=[EXIT]).propose(view)[0]
    assert first.pixel == pytest.approx((420, 150), abs=2) and first.outline is None and first.score < 0.5


def test_each_place_gets_one_lead_with_its_best_label_and_sample():
    mirrored = EXIT[:, ::-1].copy()
    hung = [(sign, corners(sign, (x, 240), 36)) for x, sign in [(150, FIRE), (300, mirrored), (450, EXIT)]]
    leads = likely(primed(right=[EXIT], left=[mirrored], danger=[VOLTAGE, FIRE]), view_of(*hung))
    named = sorted((round(lead.pixel[0]), lead.label, lead.sample) for lead in leads)
    assert named == [(150, "danger", 1), (300, "left", 0), (450, "right", 0)]


def test_a_find_keeps_a_close_neighbour_and_a_larger_darker_copy():
    hung = [(EXIT, corners(EXIT, (x, 240), 12)) for x in (320, 334)]
    view = view_of(*hung, (EXIT // 4, corners(EXIT, (500, 120), 50)))
    attention = primed(exit=[EXIT])
    confirm(attention, min(likely(attention, view), key=lambda lead: lead.pixel[0]))
    assert sorted(lead.pixel[0] for lead in likely(attention, view)) == pytest.approx([334, 500], abs=1)


@pytest.mark.parametrize("metres", [0.35, 3, 14])
def test_a_sign_in_two_views_is_one_lead_at_any_range(metres):
    camera, attention = RIG.camera("left"), primed(exit=[EXIT])
    first = view_of((EXIT, corners(EXIT, (200, 240), 20)), metres=metres)
    (lead,) = likely(attention, first)
    point = first.point_at(lead.pixel)
    assert point[0] == pytest.approx(metres, rel=0.05)
    pose = first.left.pose._replace(pan=0.9)
    seen = corners(EXIT, camera.project(point, pose), 20)
    second = view_of((EXIT, seen), metres=camera.apparent_depth(point, pose), pan=pose.pan, index=1)
    (lead,) = likely(attention, second)
    confirm(attention, lead)
    assert not likely(attention, second)
