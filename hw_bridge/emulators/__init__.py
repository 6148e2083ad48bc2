"""Devices emulated at the wire, for the real drivers to talk to."""
