<?xml version="1.0"?>
<robot name="bookcase_tall">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0.013 -0.0432 0.8477"/>
      <mass value="100"/>
      <inertia ixx="30.4" iyy="25.9" izz="5.69" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 -0.39 0.855"/><geometry><box size="0.32 0.02 1.71"/></geometry></collision>
    <collision><origin xyz="0 0.39 0.855"/><geometry><box size="0.32 0.02 1.71"/></geometry></collision>
    <collision><origin xyz="0 0 1.72"/><geometry><box size="0.32 0.8 0.02"/></geometry></collision>
    <collision><origin xyz="-0.155 0 0.855"/><geometry><box size="0.01 0.76 1.71"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.07"/><geometry><box size="0.305 0.76 0.02"/></geometry></collision>
    <collision><origin xyz="0.0306 -0.0313 0.2198"/><geometry><box size="0.2013 0.6913 0.2795"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.4"/><geometry><box size="0.305 0.76 0.02"/></geometry></collision>
    <collision><origin xyz="0.03 -0.031 0.5489"/><geometry><box size="0.2001 0.6919 0.2779"/></geometry></collision>
    <collision><origin xyz="0.0025 0 0.73"/><geometry><box size="0.305 0.76 0.02"/></geometry></collision>
    <collision><origin xyz="0.03 -0.0812 0.8789"/><geometry><box size="0.2 0.5916 0.2778"/></geometry></collision>
    <collision><origin xyz="0.0025 0 1.06"/><geometry><box size="0.305 0.76 0.02"/></geometry></collision>
    <collision><origin xyz="0.0249 -0.1968 1.2018"/><geometry><box size="0.1898 0.3603 0.2637"/></geometry></collision>
    <collision><origin xyz="0.0025 0 1.39"/><geometry><box size="0.305 0.76 0.02"/></geometry></collision>
    <collision><origin xyz="0.0303 -0.0338 1.5393"/><geometry><box size="0.2005 0.6864 0.2785"/></geometry></collision>
  </link>
</robot>
