<?xml version="1.0"?>
<robot name="drink_can">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.061"/>
      <mass value="0.35"/>
      <inertia ixx="0.000561" iyy="0.000561" izz="0.000254" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.061"/><geometry><cylinder radius="0.033" length="0.122"/></geometry></collision>
  </link>
</robot>
