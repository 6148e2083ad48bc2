import cv2
import numpy as np
import pytest
from PIL import Image

from fovsim.sim.render.base import Canvas
from fovsim.sim.render.raster.simd import as_bytes
from fovsim.sim.sensor import defocus

CLEAN = {"shot_noise": 0, "read_noise": 0}


def sharpness(image):
    return np.square(np.diff(image[..., 1].astype(float), axis=1)).mean()


def aim_at_a_sign(simulation):
    pose = simulation.head.rig.aim(simulation.truth.centre(simulation.truth.bodies("target")[0]))
    simulation.head.move_to(pose.pan, pose.tilt)
    return pose


def test_noise_has_the_declared_variance_and_is_fresh_in_each_frame(bare_room):
    clean = bare_room(sensor=CLEAN).head.grab("left").image.astype(float)
    head = bare_room(sensor={"shot_noise": 6, "read_noise": 2}).head
    first, second = (head.grab("left").image - clean for _ in range(2))
    unclipped = (clean > 20) & (clean < 225)
    standardised = (first / np.sqrt(4 + 36 * clean / 255))[unclipped]
    assert standardised.mean() == pytest.approx(0, abs=0.02)
    assert standardised.std() == pytest.approx(1, abs=0.03)
    for one, other in ((first, second), (first[1:], first[:-1]), (first[:, 1:], first[:, :-1])):
        assert abs(np.corrcoef(one.ravel(), other.ravel())[0, 1]) < 0.01


def test_brightness_follows_shutter_times_gain(bare_room):
    def mean(**sensor):
        return bare_room(sensor={**CLEAN, **sensor}).head.grab("left").image.mean()

    assert mean(shutter_seconds=0.002) == pytest.approx(mean(shutter_seconds=0.004) / 2, rel=0.01)
    assert mean(shutter_seconds=0.002, gain=2) == pytest.approx(mean(shutter_seconds=0.004), rel=1e-6)


def test_distortion_moves_a_mark_to_where_opencv_projects_it(bare_room, tmp_path):
    Image.new("RGB", (64, 64), (255, 0, 255)).save(tmp_path / "mark.png")
    distortion = (-0.3, 0.09, 0.002, -0.001, 0)
    target = {"image": tmp_path / "mark.png", "count": 1}
    simulation = bare_room(sensor=CLEAN, target=target, rig={"left": {"distortion": distortion}})
    centre = simulation.truth.centre(simulation.truth.bodies("target")[0])
    pose = simulation.head.rig.aim(centre)
    simulation.head.move_to(pose.pan + 0.6, pose.tilt + 0.2)
    frame = simulation.head.grab("left")

    axes, origin = frame.camera.placement(frame.pose)
    local = (centre - origin) @ axes
    expected = cv2.projectPoints(local, np.zeros(3), np.zeros(3), frame.camera.matrix, np.array(distortion))[
        0
    ]
    red, green, blue = frame.image.astype(int).transpose(2, 0, 1)
    rows, columns = np.nonzero(np.minimum(red, blue) - green > 70)
    assert (columns.mean(), rows.mean()) == pytest.approx(expected.ravel(), abs=0.6)


@pytest.mark.parametrize("depth", [3.0, 2.4, 1.5, 0.7])
def test_defocus_spreads_an_edge_as_a_thin_lens_would(depth):
    canvas = Canvas(200, 8)
    canvas.inverse_depth[:] = 1 / depth
    as_bytes(canvas.colour, 200)[:, 100:, :3] = 255
    defocus(canvas, 7329, 0.003, 3.0)
    spread = np.diff(as_bytes(canvas.colour, 200)[4, :, 1].astype(float))
    variance = spread @ (np.arange(199) - 99.0) ** 2 / spread.sum()
    diameter = 7329 * 0.003 * abs(1 / depth - 1 / 3)
    assert np.sqrt(variance) == pytest.approx(diameter / 4, rel=0.1, abs=0.02)


def test_a_frame_is_blurred_while_the_head_moves_and_sharp_once_it_has_settled(bare_room):
    simulation = bare_room(sensor=CLEAN)
    head, pose = simulation.head, aim_at_a_sign(simulation)
    still = head.grab("tele")
    head.wait(1 - head.now() % 1)  # the next exposure starts with the move
    head.move_to(pose.pan + 0.1, pose.tilt, wait=False)
    moving = head.grab("tele")
    assert pose.pan < moving.pan < pose.pan + 0.01
    assert sharpness(moving.image) < 0.1 * sharpness(still.image)
    head.move_to(pose.pan, pose.tilt)
    assert np.array_equal(head.grab("tele").image, still.image)
