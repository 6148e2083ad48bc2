<?xml version="1.0"?>
<robot name="waste_bin">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.167"/>
      <mass value="1.2"/>
      <inertia ixx="0.0204" iyy="0.0204" izz="0.0185" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.167"/><geometry><cylinder radius="0.152" length="0.334"/></geometry></collision>
  </link>
</robot>
