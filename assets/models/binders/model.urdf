<?xml version="1.0"?>
<robot name="binders">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.145"/>
      <mass value="2.4"/>
      <inertia ixx="0.0245" iyy="0.0283" izz="0.0192" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.145"/><geometry><box size="0.24 0.196 0.29"/></geometry></collision>
  </link>
</robot>
