<?xml version="1.0"?>
<robot name="wall_shelf_books">
  <link name="body">
    <contact><lateral_friction value="0.8"/></contact>
    <inertial>
      <origin xyz="-0.0229 -0.1841 0.2365"/>
      <mass value="4"/>
      <inertia ixx="0.215" iyy="0.0439" izz="0.204" ixy="0" ixz="0" iyz="0"/>
    </inertial>
    <visual>
      <geometry><mesh filename="mesh.obj"/></geometry>
      <material name="white"><color rgba="1 1 1 1"/></material>
    </visual>
    <collision><origin xyz="0 0 0.1525"/><geometry><box size="0.28 0.9 0.025"/></geometry></collision>
    <collision><origin xyz="-0.0355 -0.2848 0.2824"/><geometry><box size="0.1691 0.2904 0.2348"/></geometry></collision>
  </link>
</robot>
