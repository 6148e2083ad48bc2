"""Compiles CUDA kernels and launches them through CuPy. Each model keeps its own kernels beside it."""
