<?xml version="1.0"?>
<robot name="radiator">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 -0.045 0.29"/>
      <mass value="18"/>
      <inertia ixx="1.89" iyy="0.523" izz="1.4" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.045 0.29"/><geometry><box size="0.11 0.96 0.58"/></geometry></collision>
  </link>
</robot>
