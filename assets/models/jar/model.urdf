<?xml version="1.0"?>
<robot name="jar">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.07"/>
      <mass value="0.6"/>
      <inertia ixx="0.00149" iyy="0.00149" izz="0.00102" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.0506" length="0.14"/></geometry></collision>
  </link>
</robot>
