<?xml version="1.0"?>
<robot name="cactus">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 -0.0012 0.0644"/>
      <mass value="0.6"/>
      <inertia ixx="0.00159" iyy="0.00159" izz="0.000776" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.0012 0.04"/><geometry><cylinder radius="0.05" length="0.08"/></geometry></collision>
    <collision><origin xyz="0 -0.0012 0.115"/><geometry><cylinder radius="0.028" length="0.1232"/></geometry></collision>
  </link>
</robot>
