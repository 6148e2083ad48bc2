<?xml version="1.0"?>
<robot name="potted_plant">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0069 0.0134 0.424"/>
      <mass value="9"/>
      <inertia ixx="0.7" iyy="0.7" izz="0.15" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.0069 0.0134 0.15"/><geometry><cylinder radius="0.17" length="0.3"/></geometry></collision>
    <collision><origin xyz="-0.0069 0.0134 0.6"/><geometry><cylinder radius="0.15" length="0.6"/></geometry></collision>
  </link>
</robot>
