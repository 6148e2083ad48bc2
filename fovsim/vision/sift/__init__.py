"""Verifying a sign with SIFT: the verifier, and its CPU and CUDA forms."""
