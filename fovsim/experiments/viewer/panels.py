"""The page's HTML panels. Jinja escapes every name and label, which viser's Markdown would run as code."""

from collections import OrderedDict
from typing import Any

import jinja2
import numpy as np
import viser

from fovsim.experiments.report.drawings import weight_chart
from fovsim.experiments.report.journal import data_url
from fovsim.experiments.viewer import pictures, shapes
from fovsim.experiments.viewer.session import Session
from fovsim.gaze.naming import Naming

_PICTURE_WIDTH = 800
_SHOWN_CLASSES, _SHOWN_FIXATIONS = 5, 6
_KEPT_SHOTS = 32
_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__), autoescape=True, undefined=jinja2.StrictUndefined
)


def html(template: str, **values: Any) -> str:
    return _templates.get_template(f"{template}.html").render(colours=shapes.VERDICT_COLOURS, **values)


class Panels:
    def __init__(self, gui: viser.GuiApi) -> None:
        gui.add_html(html("style"))
        self._mind = gui.add_html("")
        cameras = gui.add_panel()
        with cameras.add_tab("Cameras", viser.Icon.CAMERA):
            self._wide, self._tele = gui.add_html(""), gui.add_html("")
        cameras.dock_right()
        cameras.set_width(500)
        self.shots: OrderedDict[int, pictures.WideShot] = OrderedDict()
        """The latest wide pictures by number, so that a click goes by the one that was on the screen."""
        self._number = 0

    def clear(self) -> None:
        self._mind.content = self._wide.content = self._tele.content = ""
        self.shots.clear()

    def update(self, session: Session, with_saliency: bool) -> None:
        shot = pictures.wide_shot(session, with_saliency)
        self._number += 1
        self.shots[self._number] = shot
        if len(self.shots) > _KEPT_SHOTS:
            self.shots.popitem(last=False)
        self._wide.content = self._wide_html(session, shot)
        self._tele.content = _tele_html(session)
        scores = [float(candidate.proposal.score) for candidate in shot.candidates]
        self._mind.content = html(
            "mind", number=self._number, scores=scores, chart=weight_chart(session.journal, 0.15)
        )

    def _wide_html(self, session: Session, shot: pictures.WideShot) -> str:
        entries = session.journal.fixations
        return html(
            "wide",
            shot=shot,
            number=self._number,
            picture=_url(shot.image),
            candidates=shot.pixels([candidate.point for candidate in shot.candidates]),
            fixated=[(entries[i].verdict, x, y) for i, x, y in shot.pixels([e.point for e in entries])],
            field=pictures.tele_field(session, shot),
        )


def _tele_html(session: Session) -> str:
    fixation = session.fixation
    belief = fixation.belief.items() if isinstance(fixation, Naming) else ()
    return html(
        "tele",
        fixation=fixation,
        picture=_url(pictures.tele_picture(session)),
        sample=session.journal.sample_picture,
        judgement=fixation and pictures.judgement(fixation),
        is_earlier=session.search.fixation is None,
        is_wide=pictures.is_cropped(fixation),
        belief=sorted(belief, key=lambda entry: -entry[1])[:_SHOWN_CLASSES],
        recent=session.journal.fixations[-_SHOWN_FIXATIONS:],
    )


def _url(image: np.ndarray | None) -> str:
    return "" if image is None else data_url(image, _PICTURE_WIDTH)
