<?xml version="1.0"?>
<robot name="skittle">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.0934"/>
      <mass value="0.5"/>
      <inertia ixx="0.00219" iyy="0.00219" izz="0.000417" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.07"/><geometry><cylinder radius="0.038" length="0.14"/></geometry></collision>
    <collision><origin xyz="0 0 0.197"/><geometry><cylinder radius="0.02" length="0.114"/></geometry></collision>
  </link>
</robot>
