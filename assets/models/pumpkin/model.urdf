<?xml version="1.0"?>
<robot name="pumpkin">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0561"/>
      <mass value="1.2"/>
      <inertia ixx="0.00408" iyy="0.00403" izz="0.0056" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.0561"/><geometry><cylinder radius="0.08333" length="0.1121"/></geometry></collision>
  </link>
</robot>
