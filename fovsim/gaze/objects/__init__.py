"""Outlining and naming fixated objects."""
