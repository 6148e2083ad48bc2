"""Pan-tilt-zoom cameras that speak Sony's VISCA, by serial line or over IP."""
