<?xml version="1.0"?>
<!-- A small arm whose collision geometry is not yet spheres, for leeway fit. It is no real product. -->
<robot name="mesh_arm">
  <link name="world"/>
  <link name="base">
    <collision><origin xyz="0 0 0.02"/><geometry><box size="0.16 0.16 0.04"/></geometry></collision>
    <collision><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.05" length="0.08"/></geometry></collision>
  </link>
  <link name="turret">
    <collision>
      <origin xyz="0 0 0.06" rpy="1.5707963 0 0"/>
      <geometry><cylinder radius="0.045" length="0.11"/></geometry>
    </collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0 0.17"/><geometry><capsule radius="0.035" length="0.2"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 0 0.13"/><geometry><box size="0.05 0.04 0.22"/></geometry></collision>
  </link>
  <link name="hand">
    <visual><geometry><mesh filename="package://mesh_arm/hand.obj"/></geometry></visual>
    <collision><geometry><mesh filename="hand.obj"/></geometry></collision>
  </link>
  <link name="finger">
    <collision><origin xyz="0 0 0.03"/><geometry><sphere radius="0.015"/></geometry></collision>
  </link>

  <joint name="mount" type="fixed">
    <parent link="world"/><child link="base"/><origin xyz="0 0 0.5"/>
  </joint>
  <joint name="turn" type="continuous">
    <parent link="base"/><child link="turret"/><origin xyz="0 0 0.12"/><axis xyz="0 0 1"/>
  </joint>
  <joint name="shoulder" type="revolute">
    <parent link="turret"/><child link="upper_arm"/><origin xyz="0 0 0.06"/><axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.6" effort="40" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_arm"/><child link="forearm"/><origin xyz="0 0 0.3"/><axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="20" velocity="2"/>
  </joint>
  <joint name="wrist" type="revolute">
    <parent link="forearm"/><child link="hand"/><origin xyz="0 0 0.25"/><axis xyz="0 1 0"/>
    <limit lower="-1.6" upper="1.6" effort="5" velocity="3"/>
  </joint>
  <joint name="grip" type="prismatic">
    <parent link="hand"/><child link="finger"/><origin xyz="0.03 0 0.05"/><axis xyz="-1 0 0"/>
    <limit lower="0" upper="0.04" effort="20" velocity="0.1"/>
  </joint>
</robot>
