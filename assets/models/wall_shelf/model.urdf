<?xml version="1.0"?>
<robot name="wall_shelf">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.1525"/>
      <mass value="4"/>
      <inertia ixx="0.334" iyy="0.0263" izz="0.359" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.1525"/><geometry><box size="0.28 1 0.025"/></geometry></collision>
  </link>
</robot>
