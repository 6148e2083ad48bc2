<?xml version="1.0"?>
<robot name="toy_robot">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0045 0 0.0869"/>
      <mass value="0.4"/>
      <inertia ixx="0.00135" iyy="0.00128" izz="0.000299" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0045 0 0.0325"/><geometry><box size="0.065 0.075 0.065"/></geometry></collision>
    <collision><origin xyz="-0.0045 0 0.105"/><geometry><box size="0.055 0.08 0.08"/></geometry></collision>
    <collision><origin xyz="-0.0045 0 0.1735"/><geometry><box size="0.046 0.058 0.047"/></geometry></collision>
  </link>
</robot>
