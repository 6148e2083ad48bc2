"""What `render` shows. It draws on what the episode has already seen, so watching changes nothing."""

from functools import cache

import cv2
import numpy as np

from fovsim.envs.marks import candidate_marks, draw_marks
from fovsim.envs.observable import Observable
from fovsim.envs.picture_observers import as_grey
from fovsim.vision.itti_koch.model import IttiKoch

PANEL = 320, 240
_CAPTION_HEIGHT = 32  # makes both sides multiples of 16, as video codecs like
_GREEN, _WHITE = (40, 220, 90), (255, 255, 255)
_bottom_up = cache(IttiKoch)


def dashboard(env: Observable) -> np.ndarray:
    """The wide view with its candidates, its saliency and the telephoto, above a line of counts."""
    search, view = env.search, env.search.view
    wide = view.image if view else env.observed.get("left")
    tele = search.fixation.frame.image if search.fixation else env.observed.get("tele")
    saliency = search.attention.saliency if view else None
    if saliency is None and wide is not None:
        saliency = _bottom_up()(_panel(wide))
    heat = None if saliency is None else cv2.applyColorMap(as_grey(saliency), cv2.COLORMAP_INFERNO)[..., ::-1]
    panels = [_panel(image) for image in (wide, heat, tele)]
    if view:
        draw_marks(
            panels[0], candidate_marks(search.candidates, view.left.camera.resized(*PANEL), view.left.pose)
        )
    if search.fixation and search.fixation.detection:
        cv2.rectangle(panels[2], (0, 0), PANEL, _GREEN, 8)
    caption = np.zeros((_CAPTION_HEIGHT, 3 * PANEL[0], 3), np.uint8)
    counts = f"{search.fixations} fixations   {len(search.detections)} reports   {search.seconds:.1f} s"
    line = f"step {env.steps}   view {search.view_index + 1}/{len(search.plan)}   {counts}"
    cv2.putText(caption, line, (8, 21), cv2.FONT_HERSHEY_SIMPLEX, 0.5, _WHITE, 1, cv2.LINE_AA)
    return np.vstack([np.hstack(panels), caption])


def _panel(image: np.ndarray | None) -> np.ndarray:
    if image is None:
        return np.zeros((*PANEL[::-1], 3), np.uint8)
    return cv2.resize(image, PANEL, interpolation=cv2.INTER_AREA)


class Window:
    """Shows pictures through Matplotlib's GUI back end. Without a screen it shows nothing."""

    def __init__(self, title: str, first: np.ndarray) -> None:
        from matplotlib import pyplot

        self._pyplot = pyplot
        self._figure = pyplot.figure(figsize=np.divide(first.shape[1::-1], 100).tolist(), dpi=100)
        self._picture = self._figure.figimage(first)
        manager = self._figure.canvas.manager
        if manager and self._figure.canvas.required_interactive_framework:
            manager.set_window_title(title)
            manager.show()

    def show(self, picture: np.ndarray, seconds: float) -> None:
        self._picture.set_data(picture)
        canvas = self._figure.canvas
        if canvas.required_interactive_framework:
            canvas.draw_idle()
            canvas.start_event_loop(seconds)

    def close(self) -> None:
        self._pyplot.close(self._figure)
