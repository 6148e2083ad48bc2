"""What the camera drivers share."""
