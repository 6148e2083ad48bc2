import cv2
import numpy as np
import pytest

from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.vision.proposals.template_search import SampleFinder

SIGN = read_image(ASSETS / "signs/exit.png")
BLURRED = cv2.GaussianBlur(SIGN, (0, 0), 3)


@pytest.fixture(scope="module")
def clutter():
    posters = sorted((ASSETS / "posters").iterdir())[:48]
    tiles = [cv2.resize(read_image(path, 128), (80, 80), interpolation=cv2.INTER_AREA) for path in posters]
    wall = np.vstack([np.hstack(tiles[row * 8 : row * 8 + 8]) for row in range(6)])
    return cv2.resize(wall, None, fx=4, fy=4, interpolation=cv2.INTER_NEAREST)


@pytest.mark.parametrize("seed", range(8))
def test_a_small_slanted_sign_comes_first_and_is_placed_below_a_pixel(clutter, seed):
    rng = np.random.default_rng(seed)
    centre, height = rng.uniform((60, 60), (580, 420)), rng.uniform(13, 40)
    linear = np.array([[rng.uniform(0.7, 1.1), 0], [rng.uniform(-0.15, 0.15), 1]]) * height / 700
    # Drawn four times too large and averaged down, as a camera's pixels would.
    warp = np.column_stack([4 * linear, 4 * (centre + 0.5) - 0.5 - 4 * linear @ (499.5, 349.5)])
    large = clutter.copy()
    cv2.warpAffine(BLURRED, warp, (2560, 1920), large, borderMode=cv2.BORDER_TRANSPARENT)
    image = cv2.resize(large, (640, 480), interpolation=cv2.INTER_AREA) * 0.7 + rng.normal(
        0, 2, (480, 640, 3)
    )

    sightings = SampleFinder([SIGN]).find(image.clip(0, 255).astype(np.uint8))

    assert sightings.poses[0, :2] == pytest.approx(centre, abs=0.5)
    assert 2 * sightings.poses[0, 5] == pytest.approx(height, rel=0.08)
    assert sightings.odds[0] > sightings.odds[1] + 1


@pytest.mark.parametrize("shape", [(480, 640), (5, 7)])
def test_a_blank_picture_has_no_sightings(shape):
    assert len(SampleFinder([SIGN]).find(np.full(shape, 90, np.uint8)).poses) == 0
