<?xml version="1.0"?>
<robot name="desk">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0042 0.2916 0.4017"/>
      <mass value="22.75"/>
      <inertia ixx="3.42" iyy="1.94" izz="2.63" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.725"/><geometry><box size="0.65 1.4 0.03"/></geometry></collision>
    <collision><origin xyz="-0.265 -0.64 0.355"/><geometry><box size="0.045 0.045 0.71"/></geometry></collision>
    <collision><origin xyz="-0.265 0.64 0.355"/><geometry><box size="0.045 0.045 0.71"/></geometry></collision>
    <collision><origin xyz="0.265 -0.64 0.355"/><geometry><box size="0.045 0.045 0.71"/></geometry></collision>
    <collision><origin xyz="0.265 0.64 0.355"/><geometry><box size="0.045 0.045 0.71"/></geometry></collision>
    <collision><origin xyz="0 0.395 0.31"/><geometry><box size="0.5 0.41 0.62"/></geometry></collision>
    <collision><origin xyz="-0.18 -0.3 0.746"/><geometry><box size="0.16 0.24 0.012"/></geometry></collision>
    <collision><origin xyz="-0.1825 -0.3 0.99"/><geometry><box size="0.025 0.54 0.32"/></geometry></collision>
    <collision><origin xyz="0.15 -0.35 0.748"/><geometry><box size="0.14 0.42 0.016"/></geometry></collision>
    <collision><origin xyz="0.15 -0.06 0.756"/><geometry><box size="0.1 0.06 0.032"/></geometry></collision>
  </link>
</robot>
