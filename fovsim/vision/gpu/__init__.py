"""The GPU forms of the vision primitives: CUDA kernels, launched through CuPy."""
