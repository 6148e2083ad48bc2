<?xml version="1.0"?>
<robot name="cereal_box">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.135"/>
      <mass value="0.42"/>
      <inertia ixx="0.00381" iyy="0.0027" izz="0.00141" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.135"/><geometry><box size="0.065 0.19 0.27"/></geometry></collision>
  </link>
</robot>
