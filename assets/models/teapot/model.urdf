<?xml version="1.0"?>
<robot name="teapot">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 -0.0053 0.0665"/>
      <mass value="0.8"/>
      <inertia ixx="0.0028" iyy="0.0028" izz="0.00324" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.0053 0.0665"/><geometry><cylinder radius="0.078" length="0.133"/></geometry></collision>
  </link>
</robot>
