<?xml version="1.0"?>
<!-- The default rig. The root frame is the pivot, where the pan and tilt axes meet, 1.3 m above the floor.
     The camera links are optical frames: x right, y down, z forward. -->
<robot name="fovsim_head">
  <material name="black"><color rgba="0.12 0.12 0.13 1"/></material>
  <material name="grey"><color rgba="0.55 0.57 0.6 1"/></material>
  <material name="gold"><color rgba="0.8 0.65 0.25 1"/></material>

  <link name="pivot">
    <inertial><mass value="0.01"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="base">
    <inertial><mass value="1"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -1.17"/><geometry><cylinder radius="0.25" length="0.24"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0 -0.6"/><geometry><cylinder radius="0.035" length="0.92"/></geometry><material name="grey"/></visual>
    <visual><origin xyz="0 0 -0.11"/><geometry><box size="0.08 0.08 0.06"/></geometry><material name="black"/></visual>
    <collision><origin xyz="0 0 -1.17"/><geometry><cylinder radius="0.25" length="0.24"/></geometry></collision>
    <collision><origin xyz="0 0 -0.6"/><geometry><cylinder radius="0.035" length="0.92"/></geometry></collision>
  </link>
  <link name="pan_link">
    <inertial><mass value="1"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="0 0 -0.05"/><geometry><box size="0.06 0.09 0.06"/></geometry><material name="black"/></visual>
  </link>
  <link name="platform">
    <inertial><mass value="1"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
    <visual><origin xyz="-0.025 0 0"/><geometry><box size="0.046 0.157 0.036"/></geometry><material name="gold"/></visual>
    <visual><origin xyz="-0.055 0.06 0.04"/><geometry><box size="0.04 0.05 0.04"/></geometry><material name="black"/></visual>
    <visual><origin xyz="-0.018 0.06 0.04" rpy="0 1.5707963 0"/><geometry><cylinder radius="0.015" length="0.034"/></geometry><material name="grey"/></visual>
    <collision><origin xyz="-0.025 0 0"/><geometry><box size="0.046 0.157 0.036"/></geometry></collision>
  </link>
  <link name="left">
    <inertial><mass value="0.01"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="right">
    <inertial><mass value="0.01"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>
  <link name="tele">
    <inertial><mass value="0.01"/><inertia ixx="0.001" iyy="0.001" izz="0.001" ixy="0" ixz="0" iyz="0"/></inertial>
  </link>

  <joint name="yaw" type="continuous">
    <parent link="pivot"/><child link="base"/>
    <axis xyz="0 0 1"/>
  </joint>
  <joint name="pan" type="revolute">
    <parent link="base"/><child link="pan_link"/>
    <axis xyz="0 0 1"/><limit lower="-2.7736" upper="2.7736" effort="5" velocity="2.605"/>
  </joint>
  <joint name="tilt" type="revolute">
    <parent link="pan_link"/><child link="platform"/>
    <axis xyz="0 -1 0"/><limit lower="-0.8142" upper="0.5422" effort="5" velocity="2.605"/>
  </joint>
  <joint name="left_mount" type="fixed">
    <parent link="platform"/><child link="left"/>
    <origin xyz="0 0.06 0" rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <joint name="right_mount" type="fixed">
    <parent link="platform"/><child link="right"/>
    <origin xyz="0 -0.06 0" rpy="-1.5707963 0 -1.5707963"/>
  </joint>
  <joint name="tele_mount" type="fixed">
    <parent link="platform"/><child link="tele"/>
    <origin xyz="0 0.06 0.04" rpy="-1.5707963 0 -1.5707963"/>
  </joint>
</robot>
