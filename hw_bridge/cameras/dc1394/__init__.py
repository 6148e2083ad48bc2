"""Bumblebee and Dragonfly cameras on FireWire, through libdc1394."""
