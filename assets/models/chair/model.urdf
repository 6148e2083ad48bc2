<?xml version="1.0"?>
<robot name="chair">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0.0091 0 0.2589"/>
      <mass value="5"/>
      <inertia ixx="0.212" iyy="0.219" izz="0.131" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0.0197 0 0.22"/><geometry><box size="0.382 0.3809 0.44"/></geometry></collision>
    <collision><origin xyz="0.0197 0 0.451"/><geometry><box size="0.42 0.42 0.022"/></geometry></collision>
    <collision><origin xyz="-0.1933 0 0.75"/><geometry><box size="0.0463 0.41 0.1875"/></geometry></collision>
  </link>
</robot>
