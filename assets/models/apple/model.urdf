<?xml version="1.0"?>
<robot name="apple">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0373"/>
      <mass value="0.18"/>
      <inertia ixx="0.000184" iyy="0.000184" izz="0.000202" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.0373"/><geometry><cylinder radius="0.04105" length="0.07455"/></geometry></collision>
  </link>
</robot>
