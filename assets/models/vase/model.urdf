<?xml version="1.0"?>
<robot name="vase">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.128"/>
      <mass value="0.9"/>
      <inertia ixx="0.00638" iyy="0.00638" izz="0.00292" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.128"/><geometry><cylinder radius="0.06982" length="0.256"/></geometry></collision>
  </link>
</robot>
