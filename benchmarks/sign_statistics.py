"""How signs look in the station photographs, and in `field_rooms`, by the same measurements.

`field_rooms` takes its ranges from these figures. No agent and no verifier runs here.
"""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.measure import data_folder, print_table
from fovsim.head import Pose
from fovsim.inputs.images import read_image
from fovsim.sim.effects.snapshot import snapshots_of
from fovsim.sim.head import SimHead
from fovsim.sim.scenario.loading import load_scenario
from fovsim.sim.scenario.samples import read_samples
from fovsim.sim.simulation import Simulation

SAMPLES = (
    *("coffee", "disabled", "escalator2", "gents", "information"),
    *("ladies", "lift2", "one", "ticketdesk", "two"),
)
ROOMS, PERCENTILES = range(1000, 1016), (5, 25, 50, 75, 95)
FRAME_SHARE = 0.8  # of a drawn pictogram's side; a station sign's corners are those of its white frame
_SIDE = 192
_VIEW = 300  # pixels of the wide camera: 46°, which every photograph fills
Figures = dict[str, float]


def labelled(table: Path) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each row's picture, the kind of sign, and its corners."""
    with table.open() as rows:
        for name, kind, *corners in list(csv.reader(rows))[1:]:
            yield name, kind, np.array(corners, float).reshape(4, 2)


def appearance(image: np.ndarray, corners: np.ndarray) -> Figures:
    """Of light ink on a dark plate, in grey levels."""
    square = np.float32([[0, 0], [1, 0], [1, 1], [0, 1]]) * _SIDE
    flat = cv2.warpPerspective(
        image, cv2.getPerspectiveTransform(np.float32(corners), square), (_SIDE, _SIDE)
    )
    grey = cv2.cvtColor(flat, cv2.COLOR_RGB2GRAY)
    is_ink = cv2.threshold(grey, 0, 1, cv2.THRESH_OTSU)[1]
    on_ink, on_plate = (cv2.erode(mask, np.ones((n, n))) > 0 for mask, n in ((is_ink, 5), (1 - is_ink, 11)))
    ink, plate = np.median(flat[on_ink], 0), np.median(flat[on_plate], 0)
    contrast = float(np.median(grey[on_ink]) - np.median(grey[on_plate]))
    smooth = cv2.GaussianBlur(np.float32(grey) * on_plate, (0, 0), 4)
    smooth /= cv2.GaussianBlur(np.float32(on_plate), (0, 0), 4) + 1e-6
    return {
        "Ink, grey level": float(np.median(grey[on_ink])),
        "Contrast with the plate": contrast,
        "Plate, red": plate[0],
        "Plate, green": plate[1],
        "Plate, blue": plate[2],
        "Ink, red over blue": ink[0] / ink[2],
        "Unevenness of the plate, % of contrast": 100
        * np.ptp(np.percentile(smooth[on_plate], (2, 98)))
        / contrast,
        "Grain on the plate": float((grey - smooth)[on_plate].std()),
    }


def edge_blur(image: np.ndarray, corners: np.ndarray, contrast: float) -> float:
    """Pixels: the deviation of the Gaussian that gives a step of this contrast the sign's slope."""
    left, top, width, height = cv2.boundingRect(np.float32(corners).clip(0))
    grey = np.float32(cv2.cvtColor(image[top : top + height, left : left + width], cv2.COLOR_RGB2GRAY))
    slope = cv2.magnitude(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1)) / 8
    ridges = (slope >= cv2.dilate(slope, np.ones((3, 3)))) & (slope > np.percentile(slope, 99.5) / 2)
    return contrast / np.median(slope[ridges]) / np.sqrt(2 * np.pi)


def geometry(rays: np.ndarray) -> Figures:
    """From unit rays to a square sign's corners: x right, y down, z forward."""
    rays = rays / np.linalg.norm(rays, axis=1, keepdims=True)
    forward = rays.mean(0) / np.linalg.norm(rays.mean(0))
    sides = np.array([rays[1] + rays[2] - rays[0] - rays[3], rays[2] + rays[3] - rays[0] - rays[1]]) / 2
    longer, shorter = np.linalg.svd(sides - np.outer(sides @ forward, forward), compute_uv=False)
    return {"Size, °": np.degrees(longer), "Slant, °": np.degrees(np.arccos(shorter / longer))}


def setting(head: SimHead, outline: np.ndarray, yaw: float) -> Figures:
    """How a sign stands out in the wide view's middle, and how everything else does, in CIELAB."""
    wide, pose = head.rig.camera("left").ideal, head.rig.aim(outline.mean(0), yaw)
    middle = replace(wide, width=_VIEW, height=_VIEW, cx=_VIEW / 2, cy=_VIEW / 2)
    aimed, level = (
        cv2.cvtColor(np.float32(head.picture("left", middle, (each,) * 3, "0")) / 255, cv2.COLOR_RGB2Lab)
        for each in (pose, Pose(yaw=yaw))
    )
    corners = middle.project(outline, pose)

    def within(scale: float) -> np.ndarray:
        points = corners.mean(0) + scale * (corners - corners.mean(0))
        return cv2.fillConvexPoly(np.zeros((_VIEW, _VIEW), np.uint8), np.int32(np.rint(points)), 1) > 0

    sign, around = aimed[within(1)], aimed[within(3) & ~within(1.3)]
    plate = np.median(sign[sign[:, 0] <= np.median(sign[:, 0])], 0)
    centres, surrounds = (cv2.GaussianBlur(level, (0, 0), np.radians(angle) * wide.fx) for angle in (1, 4))
    return {
        "Surround in the plate's colour, %": 100 * (np.linalg.norm(around - plate, axis=1) < 15).mean(),
        "Sign against its surround, ΔE": np.linalg.norm(sign.mean(0) - around.mean(0)),
        "Clutter at 1° to 4°, ΔE": np.sqrt(np.square(centres - surrounds).sum(2).mean()),
    }


def through_the_head(simulation: Simulation, frame_share: float) -> Iterator[Figures]:
    """Each target, in the telephoto's picture; one that overfills it, in that of a lens with its detail."""
    head, truth = simulation.head, simulation.truth
    tele = head.rig.camera("tele")
    for sign in truth.bodies("target"):
        centre = truth.centre(sign)
        outline = centre + (truth.outline(sign) - centre) * frame_share
        yaw = float(np.arctan2(centre[1], centre[0])) if head.rig.base else 0.0
        pose = head.rig.aim(centre, yaw)
        axes, origin = tele.placement(pose)
        side = int(np.ptp(tele.project(outline, pose), axis=0).max() * 1.2) // 16 * 16 + 16
        width, height = max(side, tele.width), max(side, tele.height)
        lens = replace(tele, width=width, height=height, cx=width / 2, cy=height / 2)
        image, corners = head.picture("tele", lens, (pose,) * 3, "0"), lens.project(outline, pose)
        figures = appearance(image, corners)
        blur = edge_blur(image, corners, figures["Contrast with the plate"])
        yield (
            geometry((outline - origin) @ axes)
            | figures
            | {"Edge blur, px": blur}
            | setting(head, outline, yaw)
        )


def station_scenarios(data: Path) -> Iterator[dict]:
    """One for each photograph. It seeks all ten kinds, of which most are absent."""
    signs = list(labelled(data / "station_signs" / "truth.csv"))
    for photo in sorted({name for name, _, _ in signs}):
        targets = [
            {
                "label": (label := sample.rstrip("2")),
                "sample": data / "station_signs" / "samples" / f"{sample}.jpg",
                "places": [
                    {"corners": at.tolist()} for name, kind, at in signs if (name, kind) == (photo, label)
                ],
            }
            for sample in SAMPLES
        ]
        yield {
            "name": photo,
            "world": {"photo": data / "station_signs" / "photos" / photo},
            "targets": targets,
        }


def in_worlds(scenarios: list, seeds: range, frame_share: float) -> Iterator[Figures]:
    for scenario in scenarios:
        simulation = Simulation(scenario)
        for seed in seeds:
            simulation.reset(seed)
            yield from through_the_head(simulation, frame_share)
        simulation.close()


def in_sample(image: np.ndarray, corners: np.ndarray) -> Figures:
    figures = appearance(image, corners)
    side = np.sqrt(cv2.contourArea(np.float32(corners)))
    flat = np.column_stack([corners - corners.mean(0), np.full(4, 100 * side)])
    return {
        "Width, px": image.shape[1],
        "Margin, % of the side": 50 * (np.sqrt(image.shape[0] * image.shape[1]) / side - 1),
        "Slant, °": geometry(flat)["Slant, °"],
        **figures,
        "Edge blur, px": edge_blur(image, corners, figures["Contrast with the plate"]),
    }


def simulated_samples() -> Iterator[Figures]:
    """Their corners are those of the white frame, which is the largest light outline."""
    scenario = load_scenario("field_rooms")
    pictures = read_samples(scenario.samples)
    for seed in ROOMS:
        for (image,) in snapshots_of(pictures, scenario, seed).values():
            light = cv2.threshold(image[..., 1].copy(), 0, 1, cv2.THRESH_OTSU)[1]
            frame = max(
                cv2.findContours(light, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea
            )
            corners = frame[(frame[:, 0] @ [[-1, 1, 1, -1], [-1, -1, 1, 1]]).argmax(0), 0]
            yield in_sample(image, corners.astype(float))


def compare(title: str, sets: dict[str, list[Figures]]) -> None:
    def spread(signs: list[Figures], key: str) -> str:
        return " / ".join(
            f"{value:.3g}" for value in np.percentile([sign[key] for sign in signs], PERCENTILES)
        )

    rows = [(key, *(spread(signs, key) for signs in sets.values())) for key in next(iter(sets.values()))[0]]
    print_table((title, *(f"{name} ({len(signs)})" for name, signs in sets.items())), rows)


def main() -> None:
    data = data_folder()
    print(f"Percentiles {' / '.join(map(str, PERCENTILES))}\n")
    real = list(in_worlds(list(station_scenarios(data)), range(1), 1))
    unhidden = load_scenario("field_rooms", {"target": {"hidden": 0}})  # a board is no part of a sign
    compare("Signs", {"Stations": real, "`field_rooms`": list(in_worlds([unhidden], ROOMS, FRAME_SHARE))})
    folder = data / "station_signs"
    real = [
        in_sample(read_image(folder / "samples" / name), at)
        for name, _, at in labelled(folder / "samples.csv")
    ]
    compare("Samples", {"Stations": real, "`field_rooms`": list(simulated_samples())})


if __name__ == "__main__":
    main()
