<?xml version="1.0"?>
<!-- The arm of ../arm.urdf with its real shape: meshes, boxes and cylinders. ../arm.srdf serves both. -->
<robot name="solid_arm">
  <link name="base">
    <collision><origin xyz="0 0 0.015"/><geometry><box size="0.18 0.18 0.03"/></geometry></collision>
    <collision><origin xyz="0 0 0.08"/><geometry><cylinder radius="0.07" length="0.1"/></geometry></collision>
  </link>
  <link name="shoulder">
    <collision><geometry><mesh filename="shoulder.obj"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <collision><geometry><mesh filename="upper_arm.obj"/></geometry></collision>
  </link>
  <link name="upper_roll">
    <collision><geometry><mesh filename="upper_roll.obj"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><geometry><mesh filename="forearm.obj"/></geometry></collision>
  </link>
  <link name="forearm_roll">
    <collision><geometry><mesh filename="forearm_roll.obj"/></geometry></collision>
  </link>
  <link name="wrist">
    <collision><geometry><mesh filename="wrist.obj"/></geometry></collision>
  </link>
  <link name="flange">
    <collision><origin xyz="0 0 0.0155"/><geometry><cylinder radius="0.03" length="0.029"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><geometry><mesh filename="hand.obj"/></geometry></collision>
    <collision><origin xyz="0.042 0 0.02"/><geometry><box size="0.04 0.07 0.026"/></geometry></collision>
  </link>
  <link name="left_finger">
    <collision><origin xyz="0 0.01 0.034"/><geometry><box size="0.018 0.016 0.066"/></geometry></collision>
  </link>
  <link name="right_finger">
    <collision><origin xyz="0 -0.01 0.034"/><geometry><box size="0.018 0.016 0.066"/></geometry></collision>
  </link>
  <link name="tool"/>
  <joint name="shoulder_pan" type="revolute">
    <parent link="base"/>
    <child link="shoulder"/>
    <origin xyz="0 0 0.16"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="80" velocity="2"/>
  </joint>
  <joint name="shoulder_lift" type="revolute">
    <parent link="shoulder"/>
    <child link="upper_arm"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.0" upper="2.0" effort="80" velocity="2"/>
  </joint>
  <joint name="upper_arm_roll" type="revolute">
    <parent link="upper_arm"/>
    <child link="upper_roll"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="80" velocity="2"/>
  </joint>
  <joint name="elbow" type="revolute">
    <parent link="upper_roll"/>
    <child link="forearm"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.6" upper="2.6" effort="80" velocity="2"/>
  </joint>
  <joint name="forearm_roll" type="revolute">
    <parent link="forearm"/>
    <child link="forearm_roll"/>
    <origin xyz="0 0 0.18"/>
    <axis xyz="0 0 1"/>
    <limit lower="-2.9" upper="2.9" effort="80" velocity="2"/>
  </joint>
  <joint name="wrist_bend" type="revolute">
    <parent link="forearm_roll"/>
    <child link="wrist"/>
    <origin xyz="0 0 0.2"/>
    <axis xyz="0 1 0"/>
    <limit lower="-2.0" upper="2.0" effort="80" velocity="2"/>
  </joint>
  <joint name="wrist_roll" type="revolute">
    <parent link="wrist"/>
    <child link="flange"/>
    <origin xyz="0 0 0.09"/>
    <axis xyz="0 0 1"/>
    <limit lower="-3.05" upper="3.05" effort="80" velocity="2"/>
  </joint>
  <joint name="hand_mount" type="fixed">
    <parent link="flange"/>
    <child link="hand"/>
    <origin xyz="0 0 0.03"/>
  </joint>
  <joint name="gripper" type="prismatic">
    <parent link="hand"/>
    <child link="left_finger"/>
    <origin xyz="0 0 0.07"/>
    <axis xyz="0 1 0"/>
    <limit lower="0" upper="0.04" effort="80" velocity="0.1"/>
  </joint>
  <joint name="gripper_follower" type="prismatic">
    <parent link="hand"/>
    <child link="right_finger"/>
    <origin xyz="0 0 0.07"/>
    <axis xyz="0 -1 0"/>
    <limit lower="0" upper="0.04" effort="80" velocity="0.1"/>
    <mimic joint="gripper"/>
  </joint>
  <joint name="tool_centre" type="fixed">
    <parent link="hand"/>
    <child link="tool"/>
    <origin xyz="0 0 0.12"/>
  </joint>
</robot>
