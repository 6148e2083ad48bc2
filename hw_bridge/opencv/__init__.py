"""Any camera that OpenCV can open."""
