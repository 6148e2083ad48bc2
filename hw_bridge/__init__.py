"""Real cameras and pan-tilt units behind the `Head` protocol."""
