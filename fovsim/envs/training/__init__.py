"""Trains a recogniser on the user's meshes and photographs."""
