"""The plan of a world, and the world that PyBullet builds from it."""
