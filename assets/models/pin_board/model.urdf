<?xml version="1.0"?>
<robot name="pin_board">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0001 0 0.3"/>
      <mass value="2"/>
      <inertia ixx="0.195" iyy="0.0601" izz="0.135" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0001 0 0.3"/><geometry><box size="0.022 0.9 0.6"/></geometry></collision>
  </link>
</robot>
