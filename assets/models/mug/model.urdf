<?xml version="1.0"?>
<robot name="mug">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 -0.0149 0.0491"/>
      <mass value="0.3"/>
      <inertia ixx="0.000447" iyy="0.000404" izz="0.000381" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.0174 0.049"/><geometry><cylinder radius="0.042" length="0.098"/></geometry></collision>
    <collision><origin xyz="0 0.041 0.052"/><geometry><box size="0.012 0.037 0.0699"/></geometry></collision>
  </link>
</robot>
