"""A stand-in for a ROS 2 robot, for the tests and for `benchmarks.ros_robot`."""
