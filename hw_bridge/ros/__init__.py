"""Holzbach and Cheng's five ROS 2 nodes."""
