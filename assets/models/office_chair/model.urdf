<?xml version="1.0"?>
<robot name="office_chair">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0313 0 0.3444"/>
      <mass value="12"/>
      <inertia ixx="1.49" iyy="1.58" izz="0.624" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0.0419 0 0.0662"/><geometry><cylinder radius="0.2745" length="0.1324"/></geometry></collision>
    <collision><origin xyz="0.0195 0 0.2637"/><geometry><cylinder radius="0.024" length="0.35"/></geometry></collision>
    <collision><origin xyz="0.0195 0 0.4687"/><geometry><box size="0.46 0.47 0.08"/></geometry></collision>
    <collision><origin xyz="-0.2205 0 0.7987"/><geometry><box size="0.1126 0.43 0.436"/></geometry></collision>
  </link>
</robot>
