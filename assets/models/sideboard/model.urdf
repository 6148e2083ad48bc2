<?xml version="1.0"?>
<robot name="sideboard">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0235 0 0.4129"/>
      <mass value="38"/>
      <inertia ixx="8.01" iyy="2.48" izz="6.6" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0235 0 0.08"/><geometry><box size="0.364 1.3018 0.16"/></geometry></collision>
    <collision><origin xyz="-0.0235 0 0.48"/><geometry><box size="0.42 1.4 0.64"/></geometry></collision>
  </link>
</robot>
