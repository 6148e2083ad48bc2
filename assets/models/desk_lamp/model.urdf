<?xml version="1.0"?>
<robot name="desk_lamp">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.014 0 0.0735"/>
      <mass value="1.2"/>
      <inertia ixx="0.00935" iyy="0.00935" izz="0.00228" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.014 0 0.012"/><geometry><cylinder radius="0.07" length="0.024"/></geometry></collision>
    <collision><origin xyz="-0.014 0 0.147"/><geometry><cylinder radius="0.02" length="0.246"/></geometry></collision>
  </link>
</robot>
