"""A simulation-first environment for foveated active vision."""
