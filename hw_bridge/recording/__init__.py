"""Records any head as a ROS 2 bag, and replays it."""
