"""Calibrating the stereo pair and the telephoto."""
