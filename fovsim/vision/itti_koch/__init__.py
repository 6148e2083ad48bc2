"""Itti-Koch saliency: the model, and its CPU and CUDA forms."""
