"""Draws figures for one column of a paper, as PDF and SVG. Lines differ in dash and marker too."""

import base64
import io
import textwrap
import warnings
from collections.abc import Callable
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PatchCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon, Wedge
from matplotlib.ticker import LogLocator, NullLocator
from PIL import Image

from fovsim.experiments.trials.labels import Labels
from fovsim.experiments.trials.plots import Plot
from fovsim.inputs.errors import warn_once

_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#888888")
_MARKERS, _DASHES = "os^Dv<>p", ("-", "--", "-.", ":")
_WIDTH, _HEIGHT, _TEXT_LINE = 3.5, 2.4, 0.16  # inches
_LETTERS, _MOST_TICKS = 48, 8  # that fit the width
_STYLE: Any = {
    **{"font.size": 8, "axes.spines.top": False, "axes.spines.right": False, "legend.frameon": False},
    **{
        "text.usetex": False,
        "text.parse_math": False,
        "axes.formatter.use_mathtext": False,
    },  # labels are text
    **{
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "fovsim",
    },  # publishers refuse Type 3 fonts
}


def as_files(draw: Callable[[], Figure], creator: str) -> dict[str, bytes]:
    """By suffix. They hold no date, so the same figure gives the same bytes."""
    files = {}
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        figure = draw()
        for suffix, date in (("pdf", "CreationDate"), ("svg", "Date")):
            figure.savefig(
                stream := io.BytesIO(), format=suffix, metadata={"Creator": creator, date: None}, dpi=300
            )
            figure.set_layout_engine("none")  # laying out takes as long as drawing
            files[suffix] = stream.getvalue()
    if any("Glyph" in str(each.message) for each in caught):
        warn_once(
            "The figures' font lacks some letters of your labels, so the PDF files show boxes for them. "
            "Name a font that has them as font.family in your matplotlibrc."
        )
    return files


def plot_figure(plot: Plot) -> Figure:
    names = [textwrap.fill(name, _LETTERS) for name, points in plot.lines if points]
    columns = 2 if max(map(len, names)) <= _LETTERS // 2 - 6 else 1
    rows = -(-sum(len(name.splitlines()) for name in names) // columns)
    figure = Figure((_WIDTH, _HEIGHT + _TEXT_LINE * rows), layout="constrained")
    axes = figure.subplots()
    xs = np.array([point[0] for _, points in plot.lines for point in points], float)
    is_log = plot.style == "steps" or (plot.style == "numbers" and 0 < 20 * xs.min() <= xs.max())
    last, handles = max(10, 1.3 * xs.max()), []
    for index, (_, points) in enumerate(plot.lines):
        if not points:
            continue
        x, y, low, high = np.array(points, float).T
        style: Any = {"color": _COLOURS[index], "linestyle": _DASHES[index % 4], "linewidth": 1.2}
        style |= {"marker": _MARKERS[index], "markersize": 3.5, "clip_on": False}
        if plot.style == "steps":
            handles += axes.step([1, *x, last], [0, *y, y[-1]], where="post", markevery=[-2], **style)
        elif plot.style == "curve":
            handles += axes.plot(x, y, markevery=[-1], **style)
        else:
            aside = index - (len(plot.lines) - 1) / 2  # so that intervals do not hide each other
            if plot.style == "categories":
                x, style["linestyle"] = x + 0.6 * aside / len(plot.lines), ""
            else:
                x = x * (xs.max() / xs.min()) ** (0.01 * aside) if is_log else x + 0.01 * aside * np.ptp(xs)
            axes.vlines(x, low, high, _COLOURS[index], linewidth=0.8)
            handles += axes.plot(x, y, **style)
    _scale(axes, plot, is_log, last)
    if any(names):
        _legend(figure, handles, names, columns)
    return figure


def _scale(axes: Axes, plot: Plot, is_log: bool, last: float) -> None:
    if is_log:
        axes.set_xscale("log")
        axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if last < 2000 else (1,)))
        axes.xaxis.set_minor_locator(NullLocator())
        axes.xaxis.set_major_formatter("{x:g}")
    ticks = sorted(plot.ticks)
    gaps = np.diff(np.log(ticks) if is_log else ticks)
    if plot.style == "categories" or (len(gaps) and gaps.min() * 1.5 * _MOST_TICKS >= gaps.sum()):
        is_crowded = len(ticks) > _MOST_TICKS // 2 and sum(map(len, plot.ticks.values())) > _LETTERS - 8
        width = 20 if is_crowded else _LETTERS // len(ticks)
        texts = [
            textwrap.fill(plot.ticks[tick], max(width, 6), max_lines=4, placeholder="…") for tick in ticks
        ]
        axes.set_xticks(ticks, texts, rotation=90 * is_crowded)
    limits = {"steps": (1, last), "curve": (0, 100), "categories": (-0.5, len(ticks) - 0.5)}
    if plot.style in limits:
        axes.set_xlim(*limits[plot.style])
    axes.set_ylim(0, 100 if plot.is_percentage else 1.05 * axes.dataLim.y1 or 1)
    axes.set_xlabel(textwrap.fill(plot.x_label, _LETTERS))
    axes.set_ylabel(textwrap.fill(plot.y_label, _LETTERS * 2 // 3))
    axes.grid(axis="y", color="0.9", linewidth=0.6)
    axes.set_axisbelow(True)


def _legend(figure: Figure, handles: list[Any], names: list[str], columns: int) -> None:
    """The names go in afterwards, since Matplotlib may drop one that starts with an underscore."""
    blanks = ["x"] * len(names)
    legend = figure.legend(handles, blanks, loc="outside lower center", ncols=columns, labelspacing=0.3)
    for text, name in zip(legend.get_texts(), names, strict=True):
        text.set_text(name)


def map_figure(floor: dict[str, Any], labels: Labels) -> Figure:
    """From one of `floor_maps`, whose y runs down the page."""
    left, top, width, height = floor["view"]
    figure = Figure((_WIDTH, 0.9 + 2.9 * min(height / width, 1.6)), layout="constrained")
    axes = figure.subplots()
    if floor["image"]:
        x, y, across, down = floor["box"]
        picture = Image.open(io.BytesIO(base64.b64decode(floor["image"].partition(",")[2])))
        axes.imshow(picture, extent=(x, x + across, -y - down, -y))
    else:
        walls = np.array([point.split(",") for point in floor["walls"].split()], float) * (1, -1)
        axes.add_patch(Polygon(walls, facecolor="#f8f6f2", edgecolor="0.3"))
    colours, wedges = {"found": _COLOURS[5], "missed": _COLOURS[1], "unseen": "white"}, []
    for mark in floor["marks"]:
        ends = np.cumsum([0, *(mark[kind] for kind in colours)])
        ends, (x, y) = 360 * ends / max(ends[-1], 1), mark["at"]
        spans = zip(ends, ends[1:], colours.values(), strict=False)
        wedges += [Wedge((x, -y), floor["radius"], a, b, facecolor=colour) for a, b, colour in spans if a < b]
    axes.add_collection(PatchCollection(wedges, match_original=True)).set(edgecolor="black", linewidth=0.3)
    handles: list[Any] = [
        Patch(facecolor=colour, edgecolor="black", linewidth=0.3) for colour in colours.values()
    ]
    if places := [target["position"][:2] for target in floor["targets"]]:
        handles += axes.plot(*np.transpose(places), "kD", markersize=4)
    axes.set(xlim=(left, left + width), ylim=(-top - height, -top), aspect=1, xlabel="x (m)", ylabel="y (m)")
    names = [labels[key] for key in ("found", "missed", "out_of_sight", "target")]
    _legend(figure, handles, names[: len(handles)], 2)
    return figure
