"""A pan-tilt unit of two Dynamixel servos, through ROBOTIS's SDK and Protocol 2.0."""
