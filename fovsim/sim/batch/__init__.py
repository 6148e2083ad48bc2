"""Hundreds of simulated heads at once, each step in a few kernel calls. `fovsim.envs.vector` drives them."""
