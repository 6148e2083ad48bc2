<?xml version="1.0"?>
<robot name="pen_pot">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.05"/>
      <mass value="0.2"/>
      <inertia ixx="0.000273" iyy="0.000273" izz="0.000213" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.05"/><geometry><cylinder radius="0.04" length="0.1"/></geometry></collision>
  </link>
</robot>
