"""Hangs signs in any world: at stated places, on its walls, from its ceiling or in the air."""
