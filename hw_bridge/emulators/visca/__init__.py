"""A VISCA camera, after the manual of Sony's EVI-D70."""
