<?xml version="1.0"?>
<robot name="rubber_duck">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0.0047 0 0.0424"/>
      <mass value="0.08"/>
      <inertia ixx="8.85e-05" iyy="0.000113" izz="8.15e-05" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0027 0 0.0275"/><geometry><box size="0.09 0.07 0.055"/></geometry></collision>
    <collision><origin xyz="0.0213 0 0.076"/><geometry><sphere radius="0.027"/></geometry></collision>
  </link>
</robot>
