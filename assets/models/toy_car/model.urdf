<?xml version="1.0"?>
<robot name="toy_car">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0042 0 0.0381"/>
      <mass value="0.3"/>
      <inertia ixx="0.000361" iyy="0.000922" izz="0.000959" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.014 0 0.066"/><geometry><box size="0.125 0.0769 0.042"/></geometry></collision>
    <collision><origin xyz="0 0 0.026"/><geometry><box size="0.19 0.094 0.052"/></geometry></collision>
  </link>
</robot>
