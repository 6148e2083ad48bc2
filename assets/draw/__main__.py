"""Redraw the assets: `python -m assets.draw [PART ...] [--out FOLDER]`."""

import argparse
from importlib import import_module
from pathlib import Path

PARTS = ("signs", "signage", "station", "surfaces", "posters", "models")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m assets.draw", description="Redraw fovsim's assets.")
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--out", type=Path, default=Path(__file__).parents[1], help="default: assets/")
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(PARTS):
        parser.error(f"unknown part {min(unknown)!r}; choose from {', '.join(PARTS)}")
    for part in arguments.parts or PARTS:
        folder = arguments.out / part
        folder.mkdir(parents=True, exist_ok=True)
        import_module(f".{part}", __package__).write(folder)
        print(folder)


if __name__ == "__main__":
    main()
