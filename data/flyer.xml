<!-- A drone with an arm under it. It is no real product. -->
<mujoco model="flyer">
  <compiler angle="radian"/>
  <default>
    <geom type="capsule" size="0.02"/>
    <joint axis="0 1 0" range="-2.4 2.4"/>
    <default class="rotor">
      <geom type="cylinder" size="0.11 0.01"/>
    </default>
  </default>
  <worldbody>
    <body name="frame" pos="0 0 1">
      <freejoint name="base"/>
      <geom type="box" size="0.1 0.07 0.03"/>
      <geom class="rotor" pos="0.16 0.16 0.04"/>
      <geom class="rotor" pos="0.16 -0.16 0.04"/>
      <geom class="rotor" pos="-0.16 0.16 0.04"/>
      <geom class="rotor" pos="-0.16 -0.16 0.04"/>
      <body name="upper_arm" pos="0 0 -0.06">
        <joint name="shoulder" type="ball" range="0 1.4"/>
        <geom fromto="0 0 0 0 0 -0.25"/>
        <body name="forearm" pos="0 0 -0.25">
          <joint name="elbow"/>
          <geom fromto="0 0 0 0 0 -0.25"/>
          <body name="hand" pos="0 0 -0.25">
            <joint name="wrist"/>
            <geom fromto="0 0 0 0 0 -0.08" size="0.015"/>
            <site name="tip" pos="0 0 -0.1"/>
          </body>
        </body>
      </body>
    </body>
  </worldbody>
  <keyframe>
    <key name="hover" qpos="0 0 1 1 0 0 0  1 0 0 0  -0.8 -0.6"/>
  </keyframe>
</mujoco>
