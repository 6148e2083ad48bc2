"""Tells what lies over a sign from what is printed on it.

Something in front, the edge of a shadow and another wall all reach in from the sign's border, and have
colours of their own. Other print is an island, in the sign's own ink and ground. Everything here is on the
half grid.
"""

from typing import NamedTuple

import cv2
import numpy as np

from fovsim.vision.appearance.edges import EdgeMatch
from fovsim.vision.appearance.grids import filled_in, from_cells, grown, ramp, to_cells
from fovsim.vision.core.kernel_options import kernel

_SQUARE = np.ones((3, 3), np.uint8)
_SHORTEST_CUT, _WIPED_OUT = 24, 30  # pixels
_AS_EXPECTED, _NEARLY, _SHADED, _INKED, _FOREIGN = range(5)


class Cover(NamedTuple):
    hidden: np.ndarray
    """Under something of other colours, so that nothing there counts."""
    cut_off: np.ndarray
    """Behind a line from the border, with other colours and no agreement: hidden, or else other print."""
    disturbed: np.ndarray
    """Near that, or near a line from the border, so that only a plain difference counts."""
    as_expected: np.ndarray
    """Of the colour that the sample would have in this light."""


def find_cover(
    sample: np.ndarray, image: np.ndarray, match: EdgeMatch, valid: np.ndarray, rim: np.ndarray
) -> Cover:
    """`sample` and `image` are equally blurred RGB. `rim` masks the outermost of the `valid` pixels."""
    kinds = _kinds_of_colour(sample, image, match, valid) * valid
    off = kinds > _NEARLY
    hidden = _things_in_front(kinds == _FOREIGN, match.outlines, valid & ~rim, rim) | _plain_things(
        kinds > _AS_EXPECTED, match, rim
    )
    lines = (match.missing > 0.4) | (match.outlines > 0.4)
    intruders = _reaching(_thick(off) | (lines & match.off_frame) | (match.missing > 0.4), rim)
    cut_off = _cut_off(
        lines & (intruders | ~match.off_frame),
        kinds > _SHADED,
        from_cells(match.alike * ramp(match.correlation, 0.7, 0.9)),
        rim,
    )
    return Cover(grown(hidden, 2), grown(cut_off, 2), grown(intruders, 4), ~off)


def _kinds_of_colour(
    sample: np.ndarray, image: np.ndarray, match: EdgeMatch, valid: np.ndarray
) -> np.ndarray:
    """The light is learnt where the two agree: local means, a local gain, and one mixing of channels."""
    unrest = cv2.blur(to_cells(np.maximum(match.outlines, match.missing)), (3, 3))
    good = match.alike & (match.correlation > 0.85) & (unrest < 0.04)
    good = (good if good.sum() >= 6 else match.alike) * (to_cells(valid.astype(np.float32)) ** 4 + 1e-3)
    own, seen = (from_cells(filled_in(to_cells(rgb) * good[..., None], good)) for rgb in (sample, image))
    typical = float((match.gain * good).sum() / good.sum())
    gain = from_cells(match.gain / typical)

    rows = np.flatnonzero(from_cells(good, smooth=False) > 0.5 * good.max())[::3]
    colours, own_means, shown, means = (
        rgb.reshape(-1, 3).take(rows, axis=0) for rgb in (sample, own, image, seen)
    )
    given = (colours - own_means) * gain.take(rows)[:, None]
    moments = given.T @ given
    prior = np.eye(3) * (0.004 * np.trace(moments) + 1)
    mixing = np.linalg.solve(moments + prior, given.T @ (shown - means) + prior * typical).T
    contrast = 2.4 * np.sqrt(np.trace(mixing @ moments @ mixing.T) / len(rows))
    order = colours.sum(axis=1).argsort()
    inks = (colours[order[[len(rows) // 25, -1 - len(rows) // 25]]] @ mixing.T).astype(np.float32)

    gains = cv2.merge([gain] * 3)
    black = seen - cv2.transform(own, mixing) * gains
    expected = black + cv2.transform(sample, mixing) * gains
    bounds = cv2.erode(expected, _SQUARE), cv2.dilate(expected, _SQUARE)
    kinds = np.empty(valid.shape, np.uint8)
    flat = (rgb.reshape(-1, 3) for rgb in (image, expected, *bounds, black))
    _classify(*flat, gain.ravel(), inks, np.float32(contrast), kinds.ravel())
    return kinds


@kernel
def _classify(
    image: np.ndarray,
    expected: np.ndarray,
    lowest: np.ndarray,
    highest: np.ndarray,
    black: np.ndarray,
    gain: np.ndarray,
    inks: np.ndarray,
    contrast: float,
    kinds: np.ndarray,
) -> None:
    """A colour that is off may be more or less light, or a blend of the darkest and the lightest ink."""
    for k in range(len(image)):
        beyond = own = shared = seen = span = along = away = 0.0
        for c in range(3):
            value = image[k, c]
            beyond += max(value - highest[k, c], lowest[k, c] - value, 0.0) ** 2
            own += expected[k, c] ** 2
            shared += expected[k, c] * value
            seen += value**2
            step, offset = gain[k] * (inks[1, c] - inks[0, c]), value - black[k, c] - gain[k] * inks[0, c]
            span += step**2
            along += step * offset
            away += offset**2
        tolerance = (0.12 * contrast * gain[k] + 0.08 * np.sqrt(own) + 6) ** 2
        light, blend = min(max(shared / (own + 1), 0.35), 2.5), min(max(along / (span + 1), -0.1), 1.1)
        shaded = seen - 2 * light * shared + light**2 * own < 0.36 * tolerance
        inked = away - 2 * blend * along + blend**2 * span < 0.5 * tolerance
        if beyond >= tolerance:
            kinds[k] = _SHADED if shaded else _INKED if inked else _FOREIGN
        else:
            kinds[k] = _AS_EXPECTED if seen - 2 * shared + own < 0.2 * tolerance else _NEARLY


def _things_in_front(
    foreign: np.ndarray, outlines: np.ndarray, inner: np.ndarray, rim: np.ndarray
) -> np.ndarray:
    """Patches that reach the rim and end at an edge. Uneven light fades out instead.

    Parts of a patterned thing have the sign's own colours by chance, so small gaps are closed first.
    """
    patches = cv2.morphologyEx(_thick(foreign).view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    hidden, edged = np.zeros_like(patches), grown(outlines > 0.3, 2)
    for contour in cv2.findContours(patches, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0]:
        x, y = contour[:, 0].T
        if rim[y, x].sum() >= 2 and edged[y, x][inner[y, x]].sum() >= 0.5 * inner[y, x].sum():
            cv2.drawContours(hidden, [contour], 0, 1, cv2.FILLED)
    return hidden.view(bool)


def _plain_things(unlike: np.ndarray, match: EdgeMatch, rim: np.ndarray) -> np.ndarray:
    """Patches of any colour that reach the rim, wipe out print, and have none of their own."""
    patches = cv2.morphologyEx(unlike.view(np.uint8), cv2.MORPH_CLOSE, np.ones((5, 5), np.uint8))
    plain = patches.view(bool) & ~grown(match.extra > 0.2, 1)
    count, labels = cv2.connectedComponents(
        cv2.morphologyEx(plain.view(np.uint8), cv2.MORPH_OPEN, np.ones((9, 9), np.uint8))
    )
    wipes_out = np.bincount(labels.ravel(), match.missing.ravel(), count) > _WIPED_OUT
    is_thing = wipes_out & (np.bincount(labels[grown(rim, 1)], minlength=count) > 0)
    is_thing[0] = False
    return grown(is_thing.take(labels), 1)


def _cut_off(lines: np.ndarray, other: np.ndarray, agreeing: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """The hulls of long lines that end at the rim, as round a poster with colours much like the sign's."""
    cut_off = np.zeros(lines.shape, np.uint8)
    for contour in cv2.findContours(grown(lines, 1).view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[
        0
    ]:
        ends = contour[rim[contour[:, 0, 1], contour[:, 0, 0]]]
        if len(ends) and max(cv2.boundingRect(ends)[2:]) >= _SHORTEST_CUT:
            hull = cv2.fillConvexPoly(np.zeros_like(cut_off), cv2.convexHull(contour), 1)
            if cv2.mean(other.view(np.uint8), hull)[0] > 0.22 and cv2.mean(agreeing, hull)[0] < 0.2:
                cut_off |= hull
    return cut_off.view(bool)


def _thick(mask: np.ndarray) -> np.ndarray:
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, _SQUARE).view(bool)


def _reaching(mask: np.ndarray, rim: np.ndarray) -> np.ndarray:
    """The parts of a mask that touch the rim."""
    if not (mask & rim).any():
        return np.zeros_like(mask)
    count, labels = cv2.connectedComponents(mask.view(np.uint8))
    touches = np.bincount(labels[rim], minlength=count) >= 2
    touches[0] = False
    return touches.take(labels)
