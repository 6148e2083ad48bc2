<?xml version="1.0"?>
<robot name="watering_can">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 -0.0274 0.0715"/>
      <mass value="0.5"/>
      <inertia ixx="0.00145" iyy="0.00145" izz="0.0012" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.0274 0.0715"/><geometry><cylinder radius="0.06" length="0.143"/></geometry></collision>
  </link>
</robot>
