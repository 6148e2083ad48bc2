"""Measuring what a rig file can only guess."""
