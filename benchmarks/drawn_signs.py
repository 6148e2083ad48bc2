"""Seeded signs of many layouts, each with look-alikes that differ in one way."""

from dataclasses import dataclass, replace

import numpy as np

from assets.draw import pictograms
from assets.draw.canvas import Canvas
from assets.draw.pictograms import Pen

CHANGES = ("word", "digit", "arrow", "mirror", "colour", "mark", "symbol")
WHITE, BLACK = "#fafaf6", "#17171a"
SCHEMES = (  # ground and ink; schemes two places apart differ in hue
    ("#0a8f4a", WHITE),
    ("#fbcf0a", BLACK),
    ("#cf1f25", WHITE),
    (WHITE, BLACK),
    ("#163a9c", WHITE),
    (WHITE, "#0a8f4a"),
)
OTHER_SCHEMES = (2, 3, 4, 1, 0, None)
WORDS = ("STAIRS", "LOBBY", "OFFICE", "STORE", "CANTEEN", "WARD", "GATE", "LIBRARY", "DEPOT", "CLINIC")
SYMBOLS = ("runner", "door", "extinguisher", "flame", "bolt", "cross", "cup", "bicycle", "padlock", "handset")


@dataclass(frozen=True)
class Design:
    width: int
    ground: str
    ink: str
    framed: bool
    font: str
    word: str
    number: int
    symbol: str
    arrow_left: bool
    mirrored: bool = False
    mark: str | None = None
    """The colour of a word in the area that is otherwise blank."""

    def picture(self) -> np.ndarray:
        width = self.width
        canvas, arrow = Canvas(width, 400, self.ground), Canvas(120, 120, self.ground)
        if self.framed:
            canvas.rect((10, 10, width - 10, 390), None, self.ink, 7, radius=14)
        getattr(pictograms, self.symbol)(Pen(canvas, 25, 115, 170, self.ink))
        pictograms.arrow(Pen(arrow, 0, 0, 120, self.ink))
        canvas.paste(arrow.image().rotate(180 * self.arrow_left), (width - 150, 135, width - 30, 255))
        canvas.text(width / 2, 105, self.word, 90, self.ink, self.font, "ms", fit=width - 70)
        canvas.text(35, 355, f"Level {self.number}", 52, self.ink, anchor="ls")
        if self.mark:
            canvas.text(width - 135, 350, "SHUT", 60, self.mark, "bold", "ms")
        pixels = np.asarray(canvas.image())
        return pixels[:, ::-1].copy() if self.mirrored else pixels

    def changed(self, change: str, rng: np.random.Generator) -> "Design":
        other = OTHER_SCHEMES[SCHEMES.index((self.ground, self.ink))]
        ground, ink = (WHITE, "#cf1f25") if other is None else SCHEMES[other]
        changes = {
            "word": {"word": rng.choice([word for word in WORDS if word != self.word])},
            "digit": {"number": self.number // 10 * 10 + (self.number + rng.integers(1, 10)) % 10},
            "arrow": {"arrow_left": not self.arrow_left},
            "mirror": {"mirrored": True},
            "colour": {"ground": ground, "ink": ink},
            "mark": {"mark": rng.choice([self.ink, "#cf1f25" if self.ink != WHITE else "#fbcf0a"])},
            "symbol": {"symbol": rng.choice([symbol for symbol in SYMBOLS if symbol != self.symbol])},
        }
        return replace(self, **changes[change])


def draw_design(rng: np.random.Generator) -> Design:
    ground, ink = SCHEMES[rng.integers(len(SCHEMES))]
    return Design(
        width=int(rng.integers(520, 800)),
        ground=ground,
        ink=ink,
        framed=bool(rng.integers(2)),
        font=rng.choice(["bold", "sans", "slab", "mono_bold"]),
        word=rng.choice(WORDS),
        number=int(rng.integers(10, 100)),
        symbol=rng.choice(SYMBOLS),
        arrow_left=bool(rng.integers(2)),
    )
