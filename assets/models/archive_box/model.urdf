<?xml version="1.0"?>
<robot name="archive_box">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.071"/>
      <mass value="1.1"/>
      <inertia ixx="0.00544" iyy="0.00704" izz="0.00879" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.071"/><geometry><box size="0.238 0.198 0.142"/></geometry></collision>
  </link>
</robot>
