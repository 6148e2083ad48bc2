<?xml version="1.0"?>
<robot name="open_shelves">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.5416"/>
      <mass value="16"/>
      <inertia ixx="3.95" iyy="2.24" izz="2.17" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.185 -0.55 0.505"/><geometry><box size="0.03 0.03 1.01"/></geometry></collision>
    <collision><origin xyz="-0.185 0.55 0.505"/><geometry><box size="0.03 0.03 1.01"/></geometry></collision>
    <collision><origin xyz="0.185 -0.55 0.505"/><geometry><box size="0.03 0.03 1.01"/></geometry></collision>
    <collision><origin xyz="0.185 0.55 0.505"/><geometry><box size="0.03 0.03 1.01"/></geometry></collision>
    <collision><origin xyz="0 0 0.105"/><geometry><box size="0.39 1.12 0.03"/></geometry></collision>
    <collision><origin xyz="0 0 0.545"/><geometry><box size="0.39 1.12 0.03"/></geometry></collision>
    <collision><origin xyz="0 0 0.985"/><geometry><box size="0.39 1.12 0.03"/></geometry></collision>
  </link>
</robot>
