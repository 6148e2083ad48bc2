"""Saliency by sampled template collation: the model, and its CPU and CUDA forms."""
