<?xml version="1.0"?>
<robot name="socket">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.001 0 0.0425"/>
      <mass value="0.1"/>
      <inertia ixx="0.00026" iyy="6.1e-05" izz="0.000201" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.001 0 0.0425"/><geometry><box size="0.01 0.155 0.085"/></geometry></collision>
  </link>
</robot>
