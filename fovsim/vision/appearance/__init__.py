"""Compares a picture with a sample once their features agree on a pose: is it the same design?"""
