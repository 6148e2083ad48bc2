<?xml version="1.0"?>
<robot name="clock">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.15"/>
      <mass value="0.6"/>
      <inertia ixx="0.009" iyy="0.00458" izz="0.00458" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.15"/><geometry><box size="0.04 0.3 0.3"/></geometry></collision>
  </link>
</robot>
