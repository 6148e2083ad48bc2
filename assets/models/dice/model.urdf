<?xml version="1.0"?>
<robot name="dice">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.04"/>
      <mass value="0.15"/>
      <inertia ixx="0.00016" iyy="0.00016" izz="0.00016" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.04"/><geometry><box size="0.08 0.08 0.08"/></geometry></collision>
  </link>
</robot>
