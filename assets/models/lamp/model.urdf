<?xml version="1.0"?>
<robot name="lamp">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0195"/>
      <mass value="3"/>
      <inertia ixx="0.0902" iyy="0.0902" izz="0.18" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.0195"/><geometry><box size="0.6 0.6 0.031"/></geometry></collision>
  </link>
</robot>
