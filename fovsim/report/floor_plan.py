"""A world from above, in metres of its own frame. On the page, +x points right and +y up."""

from typing import Any

import cv2
import numpy as np

from fovsim.report.badges import fixation_badge, missed_badge, spread
from fovsim.report.log import EpisodeLog, data_url
from fovsim.sim.overhead import from_above
from fovsim.sim.truth import GroundTruth
from fovsim.sim.world.stance import Stance

_HIDDEN_KINDS = ("shell", "scenery", "lamp", "occluder", "mount")
_PICTURE_SIDE = 1200
_MARK_SIZE = 1 / 540  # of the plan's longer side


def backdrop(truth: GroundTruth) -> dict[str, Any]:
    """The floor's box as (left, top, width, height), its outline, and a mesh's picture."""
    outline = on_page(truth.world.plan.floor_outline)
    is_mesh = bool(truth.bodies("scenery"))
    return {
        "box": [*outline.min(0).tolist(), *np.ptp(outline, axis=0).tolist()],
        "walls": path(outline),
        "image": data_url(from_above(truth.world, _PICTURE_SIDE), _PICTURE_SIDE) if is_mesh else None,
    }


def floor_plan(result: dict[str, Any], log: EpisodeLog, truth: GroundTruth | None) -> dict[str, Any]:
    stance = Stance.of(result.get("robot"))
    missed = on_page(np.reshape([each["position"] for each in result.get("missed_targets", ())], (-1, 3)))
    gaze = on_page(stance.to_world(np.reshape([entry.point for entry in log.fixations], (-1, 3))))
    head = on_page(np.array(stance.position))
    if truth:
        plan = backdrop(truth)
    else:
        half = np.abs(np.vstack([gaze, missed]) - head).max(0, initial=1)
        plan = {"box": [*(head - half).tolist(), *(2 * half).tolist()], "walls": None, "image": None}
    corner, size = np.reshape(plan["box"], (2, 2))
    unit = size.max() * _MARK_SIZE
    # A little short of the walls, so that the marks leave the posters in sight.
    ways = gaze.clip(corner, corner + size) - head
    gaze = head + ways * (1 - 12 * unit / np.linalg.norm(ways, axis=1, keepdims=True).clip(24 * unit))
    badges = [missed_badge(number, place) for number, place in enumerate(missed.tolist(), 1)]
    badges += map(fixation_badge, log.fixations, gaze.tolist())
    view = [*(corner - 30 * unit).tolist(), *(size + 60 * unit).tolist()]
    return plan | {
        "unit": unit,
        "bodies": _bodies(truth) if truth else [],
        "head": (*head.round(3).tolist(), -np.degrees(stance.yaw)),
        "path": path(np.vstack([head, gaze])),
        "view": view,
        "badges": spread(badges, view, unit),
    }


def _bodies(truth: GroundTruth) -> list[dict[str, str]]:
    unseen, bodies = truth.out_of_sight(truth.targets()), []
    for body in truth.bodies():
        if body.item.kind not in _HIDDEN_KINDS:
            corners = on_page(truth.stance.to_world(truth.corners(body))).astype(np.float32)
            kind = "unseen" if body in unseen else "target" if body.item.sought else body.item.kind
            outline = path(cv2.convexHull(corners).reshape(-1, 2))
            bodies.append({"kind": kind, "label": body.item.label, "outline": outline})
    return bodies


def on_page(points: np.ndarray) -> np.ndarray:
    return points[..., :2] * (1, -1)


def path(points: np.ndarray) -> str:
    return " ".join(f"{x:.3f},{y:.3f}" for x, y in points)
