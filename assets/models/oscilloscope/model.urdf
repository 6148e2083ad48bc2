<?xml version="1.0"?>
<robot name="oscilloscope">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0065 0 0.07"/>
      <mass value="2.2"/>
      <inertia ixx="0.016" iyy="0.00623" izz="0.015" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0065 0 0.07"/><geometry><box size="0.12 0.26 0.14"/></geometry></collision>
  </link>
</robot>
