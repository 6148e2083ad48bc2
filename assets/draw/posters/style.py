"""Paper sizes and colour schemes."""

from typing import NamedTuple

PORTRAIT, LANDSCAPE = (724, 1024), (1024, 724)


class Palette(NamedTuple):
    paper: str
    ink: str
    accents: tuple[str, ...]


CREAM = Palette("#efe7d4", "#2c2a28", ("#c2593b", "#dba543", "#35606b", "#8fa58a"))
OFFICE = Palette("#f1f1ee", "#23272e", ("#3d6a9e", "#d98a3d", "#6f9c6a", "#9a9fa8"))
NIGHT = Palette("#1c2440", "#f2ecdc", ("#f0b440", "#e0605a", "#58a9c0", "#f2ecdc"))
BLUSH = Palette("#ecd9d2", "#4a2c38", ("#b8707a", "#7c5a7a", "#e0a98c", "#f7efe6"))
SEA = Palette("#dbe7e8", "#16394a", ("#2c7189", "#79b0b6", "#e2c58c", "#16394a"))
ORANGE = Palette("#ee7d2b", "#201a1a", ("#fbe9cc", "#201a1a", "#b8321f", "#f7b83c"))
MOSS = Palette("#dfe2cd", "#2d3a25", ("#5b7d45", "#a3b26c", "#b98a4a", "#39543f"))
MAGENTA = Palette("#b32572", "#fff4e8", ("#ffd23c", "#33206b", "#f58ab0", "#3cc2d0"))
STONE = Palette("#d6d3cc", "#262626", ("#4d4d4f", "#8a8782", "#f0eee8", "#a5533f"))
PRIMARY = Palette("#f2efe6", "#18181a", ("#cf2e28", "#1f4a9e", "#f2c522", "#18181a"))
