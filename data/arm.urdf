<?xml version="1.0"?>
<!-- A seven-joint arm with a parallel gripper. It is no real product. -->
<robot name="arm">
  <link name="base">
    <collision><origin xyz="-0.04 -0.04 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision><origin xyz="-0.04 0.04 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision><origin xyz="0.04 -0.04 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision><origin xyz="0.04 0.04 0.06"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision><origin xyz="0 0 0.11"/><geometry><sphere radius="0.075"/></geometry></collision>
  </link>
  <link name="shoulder">
    <collision><origin xyz="0 0 0.02"/><geometry><sphere radius="0.07"/></geometry></collision>
    <collision><origin xyz="0 0 0.08"/><geometry><sphere radius="0.07"/></geometry></collision>
    <collision><origin xyz="0 -0.03 0.14"/><geometry><sphere radius="0.065"/></geometry></collision>
    <collision><origin xyz="0 -0.04 0.18"/><geometry><sphere radius="0.065"/></geometry></collision>
  </link>
  <link name="upper_arm">
    <collision><origin xyz="0 0.04 0"/><geometry><sphere radius="0.065"/></geometry></collision>
    <collision><origin xyz="0 0.03 0.06"/><geometry><sphere radius="0.062"/></geometry></collision>
    <collision><origin xyz="0 0 0.11"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision><origin xyz="0 0 0.155"/><geometry><sphere radius="0.06"/></geometry></collision>
    <collision><origin xyz="0 0 0.2"/><geometry><sphere radius="0.06"/></geometry></collision>
  </link>
  <link name="upper_roll">
    <collision><origin xyz="0 0 0.04"/><geometry><sphere radius="0.058"/></geometry></collision>
    <collision><origin xyz="0 0 0.085"/><geometry><sphere radius="0.058"/></geometry></collision>
    <collision><origin xyz="0 0.02 0.125"/><geometry><sphere radius="0.056"/></geometry></collision>
    <collision><origin xyz="0 0.035 0.165"/><geometry><sphere radius="0.055"/></geometry></collision>
    <collision><origin xyz="0 0.04 0.2"/><geometry><sphere radius="0.055"/></geometry></collision>
  </link>
  <link name="forearm">
    <collision><origin xyz="0 -0.04 0"/><geometry><sphere radius="0.055"/></geometry></collision>
    <collision><origin xyz="0 -0.03 0.05"/><geometry><sphere radius="0.052"/></geometry></collision>
    <collision><origin xyz="0 -0.015 0.095"/><geometry><sphere radius="0.05"/></geometry></collision>
    <collision><origin xyz="0 0 0.135"/><geometry><sphere radius="0.05"/></geometry></collision>
    <collision><origin xyz="0 0 0.17"/><geometry><sphere radius="0.05"/></geometry></collision>
  </link>
  <link name="forearm_roll">
    <collision><origin xyz="0 0 0.025"/><geometry><sphere radius="0.045"/></geometry></collision>
    <collision><origin xyz="0 0 0.06"/><geometry><sphere radius="0.045"/></geometry></collision>
    <collision><origin xyz="0 0 0.095"/><geometry><sphere radius="0.045"/></geometry></collision>
    <collision><origin xyz="0 0.02 0.13"/><geometry><sphere radius="0.038"/></geometry></collision>
    <collision><origin xyz="0 0.035 0.165"/><geometry><sphere radius="0.036"/></geometry></collision>
    <collision><origin xyz="0 0.04 0.2"/><geometry><sphere radius="0.038"/></geometry></collision>
  </link>
  <link name="wrist">
    <collision><origin xyz="0 -0.02 0"/><geometry><sphere radius="0.045"/></geometry></collision>
    <collision><origin xyz="0 0 0.04"/><geometry><sphere radius="0.042"/></geometry></collision>
    <collision><origin xyz="0 0 0.07"/><geometry><sphere radius="0.04"/></geometry></collision>
  </link>
  <link name="flange">
    <collision><origin xyz="0 0 0.01"/><geometry><sphere radius="0.035"/></geometry></collision>
  </link>
  <link name="hand">
    <collision><origin xyz="0 -0.06 0.02"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 -0.036 0.02"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 -0.012 0.02"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 0.012 0.02"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 0.036 0.02"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 0.06 0.02"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 -0.06 0.05"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 -0.036 0.05"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 -0.012 0.05"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 0.012 0.05"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 0.036 0.05"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0 0.06 0.05"/><geometry><sphere radius="0.026"/></geometry></collision>
    <collision><origin xyz="0.05 -0.025 0.02"/><geometry><sphere radius="0.02"/></geometry></collision>
    <collision><origin xyz="0.05 0 0.02"/><geometry><sphere radius="0.02"/></geometry></collision>
    <collision><origin xyz="0.05 0.025 0.02"/><geometry><sphere radius="0.02"/></geometry></collision>
  </link>
  <link name="left_finger">
    <collision><origin xyz="0 0.012 0.012"/><geometry><sphere radius="0.01"/></geometry></collision>
    <collision><origin xyz="0 0.012 0.028"/><geometry><sphere radius="0.01"/></geometry></collision>
    <collision><origin xyz="0 0.012 0.044"/><geometry><sphere radius="0.01"/></geometry></collision>
    <collision><origin xyz="0 0.012 0.06"/><geometry><sphere radius="0.01"/></geometry></collision>
  </link>
  <link name="right_finger">
    <collision><origin xyz="0 -0.012 0.012"/><geometry><sphere radius="0.01"/></geometry></collision>
    <collision><origin xyz="0 -0.012 0.028"/><geometry><sphere radius="0.01"/></geometry></collision>
    <collision><origin xyz="0 -0.012 0.044"/><geometry><sphere radius="0.01"/></geometry></collision>
    <collision><origin xyz="0 -0.012 0.06"/><geometry><sphere radius="0.01"/></geometry></collision>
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
