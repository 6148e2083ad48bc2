"""Draws every sign, surface, poster and model that fovsim ships. Run `python -m assets.draw`."""
