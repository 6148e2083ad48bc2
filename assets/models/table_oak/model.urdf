<?xml version="1.0"?>
<robot name="table_oak">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.6645"/>
      <mass value="21"/>
      <inertia ixx="3.82" iyy="1.65" izz="4.23" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.735"/><geometry><box size="0.7 1.2 0.03"/></geometry></collision>
    <collision><origin xyz="-0.29 -0.54 0.36"/><geometry><box size="0.045 0.045 0.72"/></geometry></collision>
    <collision><origin xyz="-0.29 0.54 0.36"/><geometry><box size="0.045 0.045 0.72"/></geometry></collision>
    <collision><origin xyz="0.29 -0.54 0.36"/><geometry><box size="0.045 0.045 0.72"/></geometry></collision>
    <collision><origin xyz="0.29 0.54 0.36"/><geometry><box size="0.045 0.045 0.72"/></geometry></collision>
  </link>
</robot>
