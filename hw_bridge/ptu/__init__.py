"""Directed Perception and FLIR pan-tilt units, over a serial line or TCP."""
