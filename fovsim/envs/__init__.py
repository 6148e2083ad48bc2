"""The Gymnasium envs."""

from fovsim import register_envs

register_envs()
