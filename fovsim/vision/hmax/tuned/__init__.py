"""Layers above C1 whose templates are tuned to the classes, on pictures in which each pixel's class is known.

HMAX copies its templates from the training pictures, background and light included. These are learnt by
gradient descent instead, so they keep to what a class shows in any light and before anything.
"""
