<?xml version="1.0"?>
<robot name="bookcase_wide">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0.0101 -0.1314 0.3543"/>
      <mass value="40"/>
      <inertia ixx="6.52" iyy="1.9" izz="5.13" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.64 0.36"/><geometry><box size="0.32 0.02 0.72"/></geometry></collision>
    <collision><origin xyz="0 0.64 0.36"/><geometry><box size="0.32 0.02 0.72"/></geometry></collision>
    <collision><origin xyz="0 0 0.73"/><geometry><box size="0.32 1.3 0.02"/></geometry></collision>
    <collision><origin xyz="-0.155 0 0.36"/><geometry><box size="0.01 1.26 0.72"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.07"/><geometry><box size="0.305 1.26 0.02"/></geometry></collision>
    <collision><origin xyz="0.0307 -0.1178 0.2198"/><geometry><box size="0.2014 1.0183 0.2797"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.4"/><geometry><box size="0.305 1.26 0.02"/></geometry></collision>
    <collision><origin xyz="0.0286 -0.3233 0.5469"/><geometry><box size="0.1971 0.6073 0.2738"/></geometry></collision>
  </link>
</robot>
