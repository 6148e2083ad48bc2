<?xml version="1.0"?>
<robot name="toy_rocket">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.11"/>
      <mass value="0.3"/>
      <inertia ixx="0.00173" iyy="0.00173" izz="0.000314" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.1381"/><geometry><cylinder radius="0.03768" length="0.21"/></geometry></collision>
    <collision><origin xyz="0 0 0.0241"/><geometry><box size="0.09 0.09 0.0481"/></geometry></collision>
  </link>
</robot>
