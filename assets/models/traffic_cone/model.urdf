<?xml version="1.0"?>
<robot name="traffic_cone">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0933"/>
      <mass value="0.4"/>
      <inertia ixx="0.00278" iyy="0.00278" izz="0.000635" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.007"/><geometry><box size="0.155 0.155 0.014"/></geometry></collision>
    <collision><origin xyz="0 0 0.1285"/><geometry><cylinder radius="0.03" length="0.229"/></geometry></collision>
  </link>
</robot>
