<?xml version="1.0"?>
<robot name="book_row">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.1035"/>
      <mass value="2.5"/>
      <inertia ixx="0.0199" iyy="0.0136" izz="0.0156" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.1035"/><geometry><box size="0.149 0.2294 0.207"/></geometry></collision>
  </link>
</robot>
