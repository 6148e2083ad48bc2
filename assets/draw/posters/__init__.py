"""Sixty posters, 1024 px on the long side. A generator takes a random stream and a variant number."""

from pathlib import Path

from ..chance import rng_for
from . import charts, documents, maps, notices, pictures

GENERATORS = (
    (pictures.event, len(pictures.EVENTS)),
    (pictures.art_print, len(pictures.PRINTS)),
    (pictures.landscape, len(pictures.VIEWS)),
    (charts.chart, len(charts.CHARTS)),
    (charts.research, len(charts.STUDIES)),
    (maps.street_map, 2),
    (maps.contour_map, 2),
    (maps.metro_map, 1),
    (maps.floor_plan, 1),
    (maps.star_map, 1),
    (documents.timetable, 2),
    (documents.rota, 1),
    (documents.calendar, 2),
    (documents.eye_chart, 1),
    (documents.test_card, 1),
    (notices.memo, len(notices.MEMOS)),
    (notices.flyer, len(notices.FLYERS)),
    (notices.menu, 1),
    (notices.plate, len(notices.PLATES)),
    (notices.roundel, len(notices.ROUNDELS)),
)


def write(folder: Path) -> None:
    for generator, count in GENERATORS:
        for variant in range(count):
            name = f"{generator.__name__}_{variant + 1}"
            image = generator(rng_for(name), variant).image()
            image.save(folder / f"{name}.jpg", quality=80, optimize=True)
