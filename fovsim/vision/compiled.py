"""Numba settings for the saliency kernels."""

from numba import njit

# LLVM vectorises sums only if it may reorder them, and divisions only if they cannot raise.
kernel = njit(cache=True, fastmath=True, error_model="numpy", nogil=True)
inlined = njit(fastmath=True, error_model="numpy", forceinline=True)
