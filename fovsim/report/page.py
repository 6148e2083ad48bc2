"""Fills in the report's template. The page is one file, with no scripts and no links to outside."""

from typing import Any

import numpy as np

from fovsim.report.badges import fixation_badge, missed_badge, spread
from fovsim.report.floor_plan import floor_plan, path
from fovsim.report.log import EpisodeLog, Section, data_url
from fovsim.report.templating import templates_of
from fovsim.report.wording import VERDICTS, caveats, near_misses, where
from fovsim.sim.pictures.picture import Panorama, Picture
from fovsim.sim.pictures.pyramid import thumbnail
from fovsim.sim.truth import GroundTruth
from fovsim.vision.weights import CHANNELS, NAMES

_PICTURE_SIDE = 1800


def picture_plan(
    result: dict[str, Any], log: EpisodeLog, truth: GroundTruth, picture: Picture
) -> dict[str, Any]:
    """In the picture's own pixels."""

    def pixel(point: np.ndarray) -> np.ndarray | None:
        return picture.pixel_on_ray(picture.pivot, point - picture.pivot)

    signs = []
    for body in truth.bodies("target"):
        outline = np.array([pixel(corner) for corner in truth.outline(body)])
        if isinstance(picture, Panorama):  # keeps it in one piece at the seam
            outline[:, 0] = np.unwrap(outline[:, 0], period=picture.width)
        signs.append({"label": body.item.label, "outline": path(outline)})
    missed = enumerate(result.get("missed_targets", ()), 1)
    badges = [missed_badge(number, each["pixel"]) for number, each in missed if each.get("pixel")]
    marks = ((entry, pixel(entry.point)) for entry in log.fixations)
    badges += [fixation_badge(entry, at.tolist(), named=True) for entry, at in marks if at is not None]
    unit = max(picture.size[0], 1.4 * picture.size[1]) / 1050
    return {
        "size": picture.size,
        "image": data_url(thumbnail(picture, _PICTURE_SIDE), _PICTURE_SIDE),
        "signs": signs,
        "unit": unit,
        "badges": spread(badges, (0, 0, *picture.size), unit),
    }


def wide_view(section: Section) -> dict[str, Any]:
    assert section.seen_by
    size = section.seen_by[0].size
    badges, unit = [fixation_badge(entry, place) for entry, *place in section.looks], size[0] / 560
    return {"size": size, "unit": unit, "badges": spread(badges, (0, 0, *size), unit)}


def weight_chart(log: EpisodeLog, margin: float = 0.0) -> dict[str, Any] | None:
    """Step lines in a unit square: the three conspicuity weights, and each channel's mean over scales.

    The latest weights also fill a `margin`, a share of the width, so that they show as soon as they change.
    """
    history = [(at, weights) for at, weights in log.weights if weights.shape == (len(NAMES),)]
    if not history:
        return None
    end = max(len(log.fixations), 1)
    times = np.repeat([*(at / end * (1 - margin) for at, _ in history), 1], 2)[1:-1]
    weights = np.repeat([weights for _, weights in history], 2, axis=0)
    channels = weights[:, 3:].reshape(len(weights), len(CHANNELS), -1).mean(2)

    def panel(names: tuple[str, ...], values: np.ndarray) -> dict[str, Any]:
        top = int(np.ceil(max(values.max(), 2)))
        lines = [path(np.column_stack([times, 1 - column / top])) for column in values.T]
        return {"top": top, "lines": list(zip(names, lines, strict=True))}

    return {
        "end": end,
        "panels": {
            "Conspicuity maps": panel(("intensity", "colour", "orientation"), weights[:, :3]),
            "Feature maps, mean over scales": panel(CHANNELS, channels),
        },
    }


def report_page(result: dict[str, Any], log: EpisodeLog, truth: GroundTruth | None) -> str:
    log.take_rulings(result.get("rulings", ()))
    picture = truth.picture if truth else None
    return (
        templates_of(__package__)
        .get_template("report.html")
        .render(
            result=result,
            log=log,
            is_picture=bool(picture),
            plan=picture_plan(result, log, truth, picture)
            if truth and picture
            else floor_plan(result, log, truth),
            chart=weight_chart(log),
            remarks=list(caveats(result)),
            near_misses=list(near_misses(result)),
            verdicts=VERDICTS,
            where=where,
            wide_view=wide_view,
        )
    )
