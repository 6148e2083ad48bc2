<?xml version="1.0"?>
<robot name="filing_cabinet">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.023 0 0.51"/>
      <mass value="35"/>
      <inertia ixx="3.65" iyy="3.92" izz="1.5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.023 0 0.51"/><geometry><box size="0.55 0.46 1.02"/></geometry></collision>
  </link>
</robot>
