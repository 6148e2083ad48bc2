"""DINOv2-small (Oquab et al. 2023), a pretrained vision transformer, as features of a picture."""
