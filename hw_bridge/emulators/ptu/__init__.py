"""A pan-tilt unit, emulated from its shafts to its serial line."""
