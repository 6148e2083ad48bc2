<?xml version="1.0"?>
<robot name="workbench">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="0 0 0.6077"/>
      <mass value="19.5"/>
      <inertia ixx="5.25" iyy="2.62" izz="3.83" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.885"/><geometry><box size="0.6 1.3 0.03"/></geometry></collision>
    <collision><origin xyz="-0.24 -0.59 0.435"/><geometry><box size="0.045 0.045 0.87"/></geometry></collision>
    <collision><origin xyz="-0.24 0.59 0.435"/><geometry><box size="0.045 0.045 0.87"/></geometry></collision>
    <collision><origin xyz="0.24 -0.59 0.435"/><geometry><box size="0.045 0.045 0.87"/></geometry></collision>
    <collision><origin xyz="0.24 0.59 0.435"/><geometry><box size="0.045 0.045 0.87"/></geometry></collision>
    <collision><origin xyz="0 0 0.2125"/><geometry><box size="0.46 1.16 0.025"/></geometry></collision>
  </link>
</robot>
