"""A ROS 2 robot as a head: its joints as motors, and its image topics as cameras. Only `dds.py` needs ROS."""
