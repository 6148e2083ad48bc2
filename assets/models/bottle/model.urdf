<?xml version="1.0"?>
<robot name="bottle">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.1004"/>
      <mass value="0.9"/>
      <inertia ixx="0.0039" iyy="0.0039" izz="0.000811" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.09"/><geometry><cylinder radius="0.038" length="0.18"/></geometry></collision>
    <collision><origin xyz="0 0 0.2275"/><geometry><cylinder radius="0.015" length="0.095"/></geometry></collision>
  </link>
</robot>
