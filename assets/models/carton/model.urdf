<?xml version="1.0"?>
<robot name="carton">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.075"/>
      <mass value="0.9"/>
      <inertia ixx="0.00532" iyy="0.00386" izz="0.0058" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.075"/><geometry><box size="0.17 0.22 0.15"/></geometry></collision>
  </link>
</robot>
