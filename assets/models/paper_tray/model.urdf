<?xml version="1.0"?>
<robot name="paper_tray">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0605"/>
      <mass value="0.8"/>
      <inertia ixx="0.00354" iyy="0.00521" izz="0.00679" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.0605"/><geometry><box size="0.252 0.196 0.121"/></geometry></collision>
  </link>
</robot>
