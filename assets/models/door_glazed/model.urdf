<?xml version="1.0"?>
<robot name="door_glazed">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.022 0 1.05"/>
      <mass value="30"/>
      <inertia ixx="13.6" iyy="11" izz="2.61" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.022 0 1.05"/><geometry><box size="0.05 1.02 2.1"/></geometry></collision>
  </link>
</robot>
