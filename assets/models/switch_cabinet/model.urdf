<?xml version="1.0"?>
<robot name="switch_cabinet">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0155 0 0.9799"/>
      <mass value="90"/>
      <inertia ixx="33" iyy="29.2" izz="5.75" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0155 0 0.05"/><geometry><box size="0.34 0.76 0.1"/></geometry></collision>
    <collision><origin xyz="-0.0155 0 1.025"/><geometry><box size="0.36 0.8 1.85"/></geometry></collision>
  </link>
</robot>
