<?xml version="1.0"?>
<robot name="light_switch">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0038 0 0.0425"/>
      <mass value="0.1"/>
      <inertia ixx="0.00012" iyy="6.09e-05" izz="6.09e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0038 0 0.0425"/><geometry><box size="0.009 0.085 0.085"/></geometry></collision>
  </link>
</robot>
