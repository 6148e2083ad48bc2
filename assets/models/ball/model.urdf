<?xml version="1.0"?>
<robot name="ball">
  <link name="body">
    <contact><lateral_friction value="0.8"/><rolling_friction value="0.003"/><spinning_friction value="0.003"/></contact>
    <inertial>
      <origin xyz="0 0 0.09"/>
      <mass value="0.3"/>
      <inertia ixx="0.00162" iyy="0.00162" izz="0.00162" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.09"/><geometry><sphere radius="0.09"/></geometry></collision>
  </link>
</robot>
