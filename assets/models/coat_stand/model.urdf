<?xml version="1.0"?>
<robot name="coat_stand">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.2321"/>
      <mass value="7"/>
      <inertia ixx="1.41" iyy="1.41" izz="0.142" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.025"/><geometry><cylinder radius="0.2" length="0.05"/></geometry></collision>
    <collision><origin xyz="0 0 0.88"/><geometry><cylinder radius="0.01902" length="1.68"/></geometry></collision>
  </link>
</robot>
