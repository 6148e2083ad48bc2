<?xml version="1.0"?>
<robot name="bookcase_low">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0.0121 -0.0663 0.4958"/>
      <mass value="60"/>
      <inertia ixx="9.88" iyy="5.46" izz="5.16" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.49 0.525"/><geometry><box size="0.32 0.02 1.05"/></geometry></collision>
    <collision><origin xyz="0 0.49 0.525"/><geometry><box size="0.32 0.02 1.05"/></geometry></collision>
    <collision><origin xyz="0 0 1.06"/><geometry><box size="0.32 1 0.02"/></geometry></collision>
    <collision><origin xyz="-0.155 0 0.525"/><geometry><box size="0.01 0.96 1.05"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.07"/><geometry><box size="0.305 0.96 0.02"/></geometry></collision>
    <collision><origin xyz="0.0308 -0.0206 0.22"/><geometry><box size="0.2016 0.9128 0.28"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.4"/><geometry><box size="0.305 0.96 0.02"/></geometry></collision>
    <collision><origin xyz="0.0284 -0.0857 0.5466"/><geometry><box size="0.1968 0.7827 0.2733"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.73"/><geometry><box size="0.305 0.96 0.02"/></geometry></collision>
    <collision><origin xyz="0.0303 -0.2565 0.8793"/><geometry><box size="0.2006 0.4411 0.2785"/></geometry></collision>
  </link>
</robot>
