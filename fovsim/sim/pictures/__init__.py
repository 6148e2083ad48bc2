"""Worlds that are one photograph or panorama."""
