<?xml version="1.0"?>
<robot name="table_round">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.5606"/>
      <mass value="18"/>
      <inertia ixx="2.81" iyy="2.81" izz="1.53" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.0175"/><geometry><cylinder radius="0.27" length="0.035"/></geometry></collision>
    <collision><origin xyz="0 0 0.4025"/><geometry><cylinder radius="0.035" length="0.745"/></geometry></collision>
    <collision><origin xyz="0 0 0.7855"/><geometry><cylinder radius="0.45" length="0.021"/></geometry></collision>
    <collision><origin xyz="0 0 0.7875"/><geometry><box size="0.636 0.636 0.025"/></geometry></collision>
  </link>
</robot>
