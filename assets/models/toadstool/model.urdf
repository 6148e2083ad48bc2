<?xml version="1.0"?>
<robot name="toadstool">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0752"/>
      <mass value="0.25"/>
      <inertia ixx="0.000494" iyy="0.000494" izz="0.000267" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.049"/><geometry><cylinder radius="0.03091" length="0.098"/></geometry></collision>
    <collision><origin xyz="0 0 0.1115"/><geometry><cylinder radius="0.05" length="0.027"/></geometry></collision>
  </link>
</robot>
