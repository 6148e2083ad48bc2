"""Turns an aligned image into evidence.

Glare, shadow, blur and things in front only take evidence away. Other print adds evidence against. How large
a difference must be depends on how closely the rest fits: a digit counts on a copy of the same artwork, but
not on a sign that was drawn again in another font.
"""

from dataclasses import replace

import cv2
import numpy as np

from fovsim.vision.appearance.colours import colour_clash, is_grey
from fovsim.vision.appearance.cover import find_cover
from fovsim.vision.appearance.edges import EdgeMatch, find_edges, match_edges
from fovsim.vision.appearance.evidence import Evidence, Objection, strongest
from fovsim.vision.appearance.grids import from_cells, grown, halved, ramp, smoothed, to_cells
from fovsim.vision.appearance.template import BlurredSample, Template
from fovsim.vision.appearance.windows import SMOOTHING, blurred
from fovsim.vision.core.homography import project

_LEGIBLE_DETAIL = 0.22
# Densities of unmatched edges that count against: on the same artwork, and on a redrawn or disturbed one.
_LIMITS = {
    "it has other print {}": (0.11, 0.35),
    "it has a mark {} that the sample lacks": (0.26, 0.38),
    "it lacks the sample's print {}": (0.32, 1.0),
}
_NOTHING_UNMATCHED = 0.13
_SAME_ARTWORK, _REDRAWN = 0.015, 0.04  # one less the correlation of most cells with print
_OTHER_COLOUR, _COLOUR_SAMPLES = 0.18, 1200
_CLIPPED = 248


def weigh(template: Template, aligned: np.ndarray, in_view: np.ndarray, blur: np.ndarray) -> Evidence:
    """`aligned` is a float32 RGB image on the template's grid, with `blur` as `Windows` fitted it."""
    sample, rgb = template.blurred(blur), blurred(aligned, np.maximum(-blur, 0) + SMOOTHING)
    valid = template.inside & ~grown(~in_view, 2)
    counted = valid.astype(np.float32)
    cells = to_cells(halved(counted)) / (template.area + 1e-6)
    is_legible = (sample.detail > _LEGIBLE_DETAIL * template.sharp.detail) | (template.weight < 0.1)
    evidence = replace(Evidence.none(template), in_view=cells, legible=cells * is_legible)
    edges = find_edges(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), template.near_sides)
    if (match := match_edges(sample.edges, edges, counted)) is None:
        return evidence

    colours, valid = halved(rgb), valid[::2, ::2] & valid[1::2, 1::2]
    agreed = ramp(match.correlation, 0.4, 0.8) * cells
    colour, in_words = _other_colours(template, sample, colours, match, valid)
    misfits = 1 - match.correlation[template.is_intricate & (cells > 0.9)]
    evidence = replace(
        evidence,
        agreed=agreed,
        differed=cells - agreed,
        clear=cells,
        objection=Objection(colour / _OTHER_COLOUR, in_words),
        closely_fitting=int((misfits < _SAME_ARTWORK).sum()),
        loosely_fitting=int(((misfits > _REDRAWN) & (misfits < 0.3)).sum()),
        colour=colour,
        clutter=float(match.extra.sum() / (sample.edges.ink.sum() + 1e-6)),
    )
    if smoothed(match.missing + match.extra, 2.2).max() < _NOTHING_UNMATCHED:
        return evidence
    return _with_other_print(evidence, sample, colours, match, valid)


def _with_other_print(
    evidence: Evidence, sample: BlurredSample, colours: np.ndarray, match: EdgeMatch, valid: np.ndarray
) -> Evidence:
    """Sets aside what is hidden, and objects to the largest difference in the rest."""
    template = evidence.template
    cover = find_cover(sample.colours, colours, match, valid, valid & (template.rim | grown(~valid, 1)))
    hidden = cover.hidden
    if cover.cut_off.any() and _misfit(template, match, valid & ~(hidden | cover.cut_off)) < _SAME_ARTWORK:
        hidden = hidden | cover.cut_off
    missing, added = match.missing * ~hidden, smoothed(match.extra * ~hidden, 2.2)
    swapped = np.sqrt(smoothed(missing, 2.2) * added)
    bare = cover.as_expected & (cv2.inRange(colours, (0, 0, 0), (_CLIPPED,) * 3) > 0)
    densities = swapped, smoothed(added, 4.5), smoothed(missing * bare, 4)

    y, x = np.unravel_index(swapped.argmax(), swapped.shape)
    elsewhere = valid & ~hidden
    elsewhere[max(y - 8, 0) : y + 9, max(x - 12, 0) : x + 13] = False
    redrawn = float(np.interp(_misfit(template, match, elsewhere), (_SAME_ARTWORK, _REDRAWN), (0, 1)))
    wear = 0.9 * float((added * (elsewhere & ~cover.disturbed)).max())
    slack = np.maximum(cover.disturbed, np.float32(wear))
    strict = _objection(template, densities, slack)
    actual = _objection(template, densities, np.maximum(slack, redrawn)) if redrawn > wear else strict
    return replace(
        evidence,
        differed=evidence.differed * (1 - to_cells(hidden.astype(np.float32))),
        clear=evidence.clear * (1 - to_cells((hidden | cover.disturbed).astype(np.float32))),
        objection=strongest(evidence.objection, actual),
        strict_objection=strict,
    )


def _objection(template: Template, densities: tuple[np.ndarray, ...], slack: np.ndarray) -> Objection:
    # Packets and covers come in editions, so on them only a plain difference counts.
    lenience = 1 + template.pictorial * (0.6 + 0.6 * slack)
    objections = []
    for density, (reason, (strict, loose)) in zip(densities, _LIMITS.items(), strict=True):
        _, strength, _, (x, y) = cv2.minMaxLoc(density / ((strict + (loose - strict) * slack) * lenience))
        point = project(template.to_sample, 2 * np.array([[x, y]]) + 0.5)[0]
        objections.append(
            Objection(strength, reason.format(_in_words(x / slack.shape[1], y / len(slack))), point)
        )
    # Other print is also a mark and a lack, and says more than either.
    largest = strongest(*objections)
    return objections[0]._replace(strength=largest.strength) if objections[0].strength >= 1 else largest


def _misfit(template: Template, match: EdgeMatch, where: np.ndarray) -> float:
    """Of most of the print in a mask; 1 if it holds too little."""
    misfits = 1 - match.correlation[template.is_intricate & (to_cells(where.astype(np.float32)) > 0.7)]
    return float(np.sort(misfits)[int(0.65 * len(misfits))]) if len(misfits) >= 6 else 1.0


def _other_colours(
    template: Template, sample: BlurredSample, colours: np.ndarray, match: EdgeMatch, valid: np.ndarray
) -> tuple[float, str]:
    """Only beside edges that agree, since something in front has colours of its own."""
    beside = from_cells(grown(match.alike, 1).view(np.uint8), smooth=False).view(bool) & valid
    rows = np.flatnonzero(beside)
    rows = rows[:: len(rows) // _COLOUR_SAMPLES + 1]
    own, seen = (rgb.reshape(-1, 3).take(rows, axis=0) for rgb in (sample.colours, colours))
    if template.is_grey or is_grey(seen):
        return 0.0, ""
    clash = colour_clash(own, seen, template.pictorial)
    if clash.image == clash.sample:
        return clash.share, "its colours are not the sample's"
    return clash.share, f"it is {clash.image} where the sample is {clash.sample}"


def _in_words(across: float, down: float) -> str:
    words = ("top", "", "bottom")[int(3 * down)], ("left", "", "right")[int(3 * across)]
    return f"at the {' '.join(filter(None, words))}" if any(words) else "in the middle"
