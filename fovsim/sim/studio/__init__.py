"""Training pictures of single objects: cut-outs in any pose, before clutter, through any camera."""
