<?xml version="1.0"?>
<robot name="sofa">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0657 0 0.334"/>
      <mass value="45"/>
      <inertia ixx="11.3" iyy="4" izz="11.5" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.005 0 0.06"/><geometry><box size="0.67 1.4476 0.12"/></geometry></collision>
    <collision><origin xyz="-0.005 0 0.21"/><geometry><box size="0.74 1.36 0.18"/></geometry></collision>
    <collision><origin xyz="-0.315 0 0.45"/><geometry><box size="0.14 1.38 0.62"/></geometry></collision>
    <collision><origin xyz="-0.005 -0.725 0.355"/><geometry><box size="0.78 0.15 0.49"/></geometry></collision>
    <collision><origin xyz="0.085 -0.325 0.3675"/><geometry><box size="0.62 0.645 0.145"/></geometry></collision>
    <collision><origin xyz="-0.175 -0.325 0.63"/><geometry><box size="0.2175 0.635 0.4177"/></geometry></collision>
    <collision><origin xyz="-0.005 0.725 0.355"/><geometry><box size="0.78 0.15 0.49"/></geometry></collision>
    <collision><origin xyz="0.085 0.325 0.3675"/><geometry><box size="0.62 0.645 0.145"/></geometry></collision>
    <collision><origin xyz="-0.175 0.325 0.63"/><geometry><box size="0.2175 0.635 0.4177"/></geometry></collision>
  </link>
</robot>
