<?xml version="1.0"?>
<robot name="book_stack">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0683"/>
      <mass value="1.8"/>
      <inertia ixx="0.0117" iyy="0.00771" izz="0.0138" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.0683"/><geometry><box size="0.1809 0.2432 0.1367"/></geometry></collision>
  </link>
</robot>
