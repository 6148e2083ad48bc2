<?xml version="1.0"?>
<robot name="loudspeaker">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.004 0 0.1"/>
      <mass value="1.6"/>
      <inertia ixx="0.00725" iyy="0.00759" izz="0.00417" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.004 0 0.1"/><geometry><box size="0.13 0.12 0.2"/></geometry></collision>
  </link>
</robot>
