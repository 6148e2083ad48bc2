"""Drivers for real heads, and emulators of their devices. `hw_bridge.opening.open_head` opens a rig file."""
