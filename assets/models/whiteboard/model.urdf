<?xml version="1.0"?>
<robot name="whiteboard">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.025 0 0.425"/>
      <mass value="6"/>
      <inertia ixx="1.08" iyy="0.361" izz="0.72" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.025 0 0.425"/><geometry><box size="0.02 1.2 0.85"/></geometry></collision>
  </link>
</robot>
