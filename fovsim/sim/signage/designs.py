"""Every generated sign, by its number.

Each is shaded so that it looks plain from afar, where a wide camera could otherwise tell one from another by
the pattern of its print. The colour says nothing of the kind, which only the symbol and the first word show.
"""

import math
import zlib
from functools import cache, lru_cache
from string import ascii_uppercase, digits
from typing import NamedTuple, Self

import cv2
import numpy as np

from fovsim.inputs.images import read_image
from fovsim.sim.models.shipped import ASSETS
from fovsim.sim.models.textures import Texture, mipmaps

WIDTH, HEIGHT = 640, 448
_HEADLINES = {
    "exit": ["ESCAPE", "EGRESS", "MUSTER", "STAIRS", "STREET", "REFUGE"],
    "warning": ["DANGER", "HAZARD", "BEWARE", "SHOCKS", "SCALDS", "ALARMS"],
    "window": ["AIRING", "BREEZE", "DRAFTS", "BLINDS", "SASHES", "SCREEN"],
    "library": ["NOVELS", "POETRY", "ESSAYS", "READER", "THESES", "BORROW"],
}
KINDS = tuple(_HEADLINES)
_PLATES = (8, 140, 66), (200, 26, 34), (16, 78, 190), (128, 36, 166), (226, 96, 6), (204, 24, 132)
_INK = 244, 244, 238
_MEAN, _DIMMEST, _BRIGHTEST = 0.2, 0.35, 0.9  # shares of the way from a plate's colour to the ink's
_BLOCKS = 20, 14  # about a wide camera's pixels, 3 m away
_TRAINING_PLACES = """
ARCADE ATRIUM BAKERY BRIDGE CELLAR CHAPEL CINEMA CLINIC COPIER DEPOTS FOYERS GARAGE GARDEN HANGAR HOSTEL
KIOSKS LARDER LOCKER LOUNGE MARKET MUSEUM OFFICE PANTRY PARLOR QUARRY SCHOOL SERVER STABLE STORES STUDIO
TAVERN TUNNEL VAULTS WHARFS WICKET YACHTS
"""
_TEST_PLACES = """
ANNEXE AVIARY BISTRO BUNKER CAMPUS CASTLE CIRCUS DYNAMO ESTATE FORGES GALLEY HARBOR ISLAND JUNGLE KENNEL
MEADOW NURSES PALACE RESORT SALOON SQUARE TEMPLE TOWERS WINERY
"""
_PLACES = _TRAINING_PLACES.split() + _TEST_PLACES.split()
PLACES = {
    "train": range(len(_TRAINING_PLACES.split())),
    "test": range(len(_TRAINING_PLACES.split()), len(_PLACES)),
}
"""By split. No word of the one is on a sign of the other."""
CHOICES = len(_PLACES), len(KINDS), len(_PLATES), len(_HEADLINES["exit"])
SIGN_COUNT = math.prod(CHOICES)
_ALPHABET = ascii_uppercase + digits + "- "


class Design(NamedTuple):
    place: int
    kind: int
    colour: int
    headline: int

    @classmethod
    def numbered(cls, number: int) -> Self:
        return cls(*map(int, np.unravel_index(number, CHOICES)))

    @property
    def number(self) -> int:
        return int(np.ravel_multi_index(self, CHOICES))

    @property
    def label(self) -> str:
        return f"{KINDS[self.kind]}_{self.number}"

    def picture(self, width: int = WIDTH) -> np.ndarray:
        """uint8 RGB."""
        ink, kind = np.zeros((HEIGHT, WIDTH), np.uint8), KINDS[self.kind]
        code = np.base_repr(zlib.crc32(self.label.encode()), 36).zfill(7)[::-1]
        for left, top, mask in (
            (56, 76, _mask(kind)),
            (248, 56, _word(_HEADLINES[kind][self.headline])),
            (248, 168, _word(_PLACES[self.place])),
            (68, 292, _word(f"{code[:2]}-{code[2:4]} {self.number % 1000:03}")),
        ):
            ink[top : top + mask.shape[0], left : left + mask.shape[1]] = mask
        ink = cv2.resize(ink, (width, width * HEIGHT // WIDTH), interpolation=cv2.INTER_AREA)
        return cv2.applyColorMap(
            cv2.convertScaleAbs(_evened(ink / np.float32(255)), alpha=255), _shades(self.colour)
        )


@lru_cache(maxsize=64)
def texture_of(design: Design, width: int) -> Texture:
    return Texture(mipmaps(design.picture(width)))


def _evened(ink: np.ndarray) -> np.ndarray:
    """Each pixel's share of the ink's colour. Bare parts are hazy and dense print is dim, to one mean."""
    coarse = cv2.resize(ink, (WIDTH // 8, HEIGHT // 8), interpolation=cv2.INTER_AREA)
    haze = _MEAN - cv2.resize(coarse, _BLOCKS, interpolation=cv2.INTER_AREA) * _BRIGHTEST
    for _ in range(8):
        haze += 1.6 * (_MEAN - cv2.resize(_shaded(coarse, haze), _BLOCKS, interpolation=cv2.INTER_AREA))
    return _shaded(ink, haze)


def _shaded(ink: np.ndarray, haze: np.ndarray) -> np.ndarray:
    """Below zero, the haze dims the print."""
    haze = cv2.resize(haze, ink.shape[::-1])
    paper = np.maximum(haze, 0)
    return paper + ink * (np.maximum(_BRIGHTEST + 2 * (haze - paper), _DIMMEST) - paper)


def _word(text: str) -> np.ndarray:
    letters = _mask("letters").reshape(len(_mask("letters")), len(_ALPHABET), -1)
    return letters[:, [_ALPHABET.index(letter) for letter in text]].reshape(len(letters), -1)


@cache
def _mask(name: str) -> np.ndarray:
    return read_image(ASSETS / "signage" / f"{name}.png")[..., 0].copy()


@cache
def _shades(colour: int) -> np.ndarray:
    return np.rint(np.linspace(_PLATES[colour], _INK, 256)).astype(np.uint8)[:, None]
