<?xml version="1.0"?>
<robot name="lab_cabinet">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0237 0 0.4583"/>
      <mass value="45"/>
      <inertia ixx="6.72" iyy="3.84" izz="4.59" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0245 0 0.045"/><geometry><box size="0.42 0.96 0.09"/></geometry></collision>
    <collision><origin xyz="-0.0245 0 0.48"/><geometry><box size="0.48 1 0.78"/></geometry></collision>
    <collision><origin xyz="-0.0045 0 0.885"/><geometry><box size="0.52 1.03 0.03"/></geometry></collision>
  </link>
</robot>
