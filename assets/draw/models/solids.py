"""The solids that models are built from. Metres; the front is +x and z is up."""

from collections.abc import Sequence

import numpy as np
from scipy.interpolate import CubicSpline

from .shape import Paint, Patch, Shape, unit

Span = float | tuple[float, float]  # a length centred on zero, or (from, to)
Path = Sequence[Sequence[float]] | np.ndarray

LONGEST_EDGE = 0.6  # light is computed per vertex, so large faces need vertices inside them
CREASE = np.cos(np.radians(42))  # a profile that bends by more keeps a hard edge
X, Y, Z = np.eye(3)
# The directions of right and up in the picture on each side of a box.
SIDES = {"front": (Y, Z), "back": (-Y, Z), "left": (X, Z), "right": (-X, Z), "top": (Y, -X), "bottom": (Y, X)}


def corners(*spans: Span) -> np.ndarray:
    """Lowest and highest corner (2, 3) of three spans."""
    return np.transpose(
        [sorted(span) if isinstance(span, tuple) else (-span / 2, span / 2) for span in spans]
    )


def _grid(us: np.ndarray, vs: np.ndarray) -> np.ndarray:
    return np.stack(np.meshgrid(us, vs), axis=-1)


def _distance_along(path: np.ndarray) -> np.ndarray:
    return np.cumsum([0, *np.linalg.norm(np.diff(path, axis=0), axis=1)])


def _stations(half: float, radius: float, steps: int) -> np.ndarray:
    """Where to cut one side of a box: evenly on the flat, and at equal angles on the rounded rim."""
    flat = half - radius
    rim = flat + radius * np.tan(np.linspace(0, np.pi / 4, steps + 1)[1:]) if radius else np.empty(0)
    return np.concatenate([-rim[::-1], np.linspace(-flat, flat, int(2 * flat / LONGEST_EDGE) + 2), rim])


def box(
    xs: Span, ys: Span, zs: Span, paint: Paint, radius: float = 0, steps: int = 1, **sides: Paint
) -> Shape:
    """A box with edges rounded to `radius` in 2·steps facets.

    A paint named in `sides` is stretched over that side. `paint` is cut to size for the others, with its
    vertical along their length, as wood is sawn.
    """
    low, high = corners(xs, ys, zs)
    half, patches = (high - low) / 2, []
    for side, (right, up) in SIDES.items():
        outward, extent = np.cross(right, up), np.abs([right, up]) @ half
        flat = _grid(_stations(extent[0], radius, steps), _stations(extent[1], radius, steps))
        points = flat @ np.array([right, up]) + outward * half
        core = points.clip(radius - half, half - radius)
        normals = unit(points - core) if radius else np.broadcast_to(outward, points.shape)
        if side in sides:
            uv = 0.5 + flat / extent / 2
        else:
            uv = 0.5 + flat[..., np.argsort(extent, kind="stable")] / half.max() / 2
        patches.append(Patch(core + radius * normals + low + half, normals, uv, sides.get(side, paint)))
    return Shape(tuple(patches))


def curve(knots: Path, count: int) -> np.ndarray:
    """`count` evenly spaced points on a smooth curve through the knots."""
    along = _distance_along(np.asarray(knots))
    return CubicSpline(along, knots)(np.linspace(0, along[-1], count))


def lathe(profile: Path, paint: Paint, segments: int = 32) -> Shape:
    """Spin (radius, z) points about z. The profile climbs an outer wall and descends an inner one.

    The paint wraps once around, with its middle at the front, and is spread evenly along the profile.
    """
    outline = np.asarray(profile, float)
    along, slopes = _distance_along(outline), unit(np.diff(outline, axis=0))
    faces = np.column_stack([slopes[:, 1], -slopes[:, 0]])
    rows = []
    for index, point in enumerate(outline):
        before, after = faces[max(index - 1, 0)], faces[min(index, len(faces) - 1)]
        for normal in [unit(before + after)] if before @ after > CREASE else [before, after]:
            rows.append([*point, *normal, along[index] / along[-1]])
    radius, z, outward, upward, v = np.transpose(rows)
    u = np.linspace(0, 1, segments + 1)
    radial = -np.outer(np.cos(2 * np.pi * u), X) - np.outer(np.sin(2 * np.pi * u), Y)
    points = np.multiply.outer(radius, radial) + np.outer(z, Z)[:, None]
    normals = np.multiply.outer(outward, radial) + np.outer(upward, Z)[:, None]
    return Shape((Patch(points, normals, _grid(u, v), paint),))


def cylinder(radius: float, bottom: float, top: float, paint: Paint, segments: int = 16) -> Shape:
    return lathe([(0, bottom), (radius, bottom), (radius, top), (0, top)], paint, segments)


def disc(radius: float, paint: Paint, segments: int = 32) -> Shape:
    """A round cut from the paint, at the origin, facing the front."""
    (patch,) = lathe([(radius, 0), (0, 0)], paint, segments).turned(y=90).patches
    return Shape((Patch(patch.points, patch.normals, 0.5 + patch.points[..., 1:] / radius / 2, paint),))


def sphere(radius: float, paint: Paint, segments: int = 24) -> Shape:
    """Centred on the origin. The paint's axes are longitude and latitude."""
    angles = np.linspace(0, np.pi, segments // 2 + 1)
    return lathe(radius * np.column_stack([np.sin(angles), -np.cos(angles)]), paint, segments)


def tube(path: Path, radii: float | Sequence[float], paint: Paint, segments: int = 10) -> Shape:
    """A capped rod along a path (n, 3). Several radii are spread evenly along it."""
    centres = np.asarray(path, float)
    tangents, along = unit(np.gradient(centres, axis=0)), _distance_along(centres)
    radius = np.interp(along, np.linspace(0, along[-1], np.size(radii)), np.atleast_1d(radii))
    u = np.linspace(0, 1, segments + 1)
    side, rings = np.eye(3)[np.abs(tangents[0]).argmin()], []
    for tangent in tangents:  # carrying `side` along keeps the rod from twisting
        side = unit(side - (side @ tangent) * tangent)
        rings.append(
            np.outer(np.cos(2 * np.pi * u), side) + np.outer(np.sin(2 * np.pi * u), np.cross(tangent, side))
        )
    rows = [0, 0, *range(len(centres)), -1, -1]  # each cap takes a row for its centre and one for its rim
    radial, reach = np.array(rings)[rows], radius[rows]
    normals = unit(radial - (np.gradient(radius, along)[:, None] * tangents)[rows, None])
    reach[[0, -1]], normals[:2], normals[-2:] = 0, -tangents[0], tangents[-1]
    points = centres[rows, None] + reach[:, None, None] * radial
    return Shape((Patch(points, normals, _grid(u, along[rows] / along[-1]), paint),))
