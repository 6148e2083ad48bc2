"""Calibration files, from their text to the fields of a rig."""
