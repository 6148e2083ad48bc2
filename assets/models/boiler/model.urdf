<?xml version="1.0"?>
<robot name="boiler">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.013 0 0.9209"/>
      <mass value="120"/>
      <inertia ixx="37.5" iyy="37.2" izz="5.88" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="-0.013 0 0.175"/><geometry><box size="0.5 0.6 0.35"/></geometry></collision>
    <collision><origin xyz="-0.013 0 1.1"/><geometry><cylinder radius="0.27" length="1.5"/></geometry></collision>
  </link>
</robot>
