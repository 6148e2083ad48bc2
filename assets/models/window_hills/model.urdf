<?xml version="1.0"?>
<robot name="window_hills">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0238 0 0.6342"/>
      <mass value="25"/>
      <inertia ixx="8.39" iyy="3.68" izz="4.72" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.1 1.58 0.03"/></geometry></collision>
    <collision><origin xyz="-0.025 0 0.665"/><geometry><box size="0.05 1.5 1.27"/></geometry></collision>
  </link>
</robot>
