"""The target signs and the look-alikes of the exit sign: 1000×700 px for 0.20×0.14 m."""

from pathlib import Path

from PIL import Image

from . import pictograms
from .canvas import Canvas
from .pictograms import Pen

SMALL_PRINT = 69  # the font size at which capitals are 50 px (1 cm) high
GREEN, RED, YELLOW, WHITE, BLACK = "#0a8f4a", "#cf1f25", "#fbcf0a", "#fafaf6", "#17171a"


def _plate(colour: str, border: str) -> Canvas:
    canvas = Canvas(1000, 700, colour)
    canvas.rect((14, 14, 986, 686), None, border, 10, radius=24)
    return canvas


def exit_sign(
    word: str = "EXIT", place: str = "Assembly", number: str = "24", direction: str = "north"
) -> Image.Image:
    """Each argument has a place of its own, so that changing one moves nothing else."""
    canvas = _plate(GREEN, WHITE)
    canvas.text(500, 150, "EMERGENCY", 134, WHITE, "bold", "ms", fit=900)
    pictograms.runner(Pen(canvas, 35, 195, 270, WHITE))
    pictograms.door(Pen(canvas, 240, 185, 290, WHITE))
    canvas.text(730, 315, word, 170, WHITE, "bold", "ms", fit=430)
    pictograms.arrow(Pen(canvas, 640, 320, 180, WHITE))
    canvas.text(490, 565, place, SMALL_PRINT, WHITE, anchor="rs")
    canvas.text(512, 565, f"point {number}", SMALL_PRINT, WHITE, anchor="ls")
    canvas.text(125, 648, f"Follow the route {direction}", SMALL_PRINT, WHITE, anchor="ls")
    return canvas.image()


def fire_sign() -> Image.Image:
    canvas = _plate(RED, WHITE)
    pictograms.extinguisher(Pen(canvas, 20, 45, 340, WHITE))
    pictograms.flame(Pen(canvas, 275, 190, 190, WHITE))
    canvas.text(710, 290, "FIRE", 195, WHITE, "bold", "ms", fit=480)
    canvas.text(500, 490, "EXTINGUISHER", 112, WHITE, "bold", "ms", fit=900)
    canvas.text(500, 572, "Dry powder, 6 kg", SMALL_PRINT, WHITE, anchor="ms")
    canvas.text(500, 650, "Pull pin, aim low", SMALL_PRINT, WHITE, anchor="ms")
    return canvas.image()


def voltage_sign() -> Image.Image:
    canvas = _plate(YELLOW, BLACK)
    pictograms.triangle(Pen(canvas, 45, 50, 440, BLACK))
    pictograms.bolt(Pen(canvas, 148, 180, 230, BLACK))
    canvas.rect((430, 55, 950, 195), BLACK, radius=12)
    canvas.text(690, 125, "DANGER", 108, YELLOW, "bold", fit=480)
    canvas.text(730, 325, "HIGH", 120, BLACK, "bold", "ms")
    canvas.text(730, 430, "VOLTAGE", 100, BLACK, "bold", "ms", fit=440)
    canvas.text(500, 560, "400 V inside panel B7", SMALL_PRINT, BLACK, anchor="ms")
    canvas.text(500, 645, "Isolate before opening", SMALL_PRINT, BLACK, anchor="ms")
    return canvas.image()


def write(folder: Path) -> None:
    signs = {
        "exit": exit_sign(),
        "exit_word_1": exit_sign(word="PHONE"),
        "exit_word_2": exit_sign(word="STOP"),
        "exit_word_3": exit_sign(word="LIFT"),
        "exit_print_1": exit_sign(number="71"),
        "exit_print_2": exit_sign(direction="west"),
        "exit_print_3": exit_sign(place="Delivery"),
        "fire": fire_sign(),
        "voltage": voltage_sign(),
    }
    for name, image in signs.items():
        image.save(folder / f"{name}.png", optimize=True)
