<mujoco model="seed">
  <compiler eulerseq="zYx"/>
  <default><geom size=".1 .2 .3"/><default class="a"><joint range="0 90" ref="9"/><mesh scale="1 -1 2"/></default></default>
  <asset>
    <mesh name="m" vertex="0 0 0 1 0 0 0 2 0 0 0 3" refquat="1 1 0 0" class="a"/>
    <hfield name="h" nrow="2" ncol="2" size="1 1 1 1" elevation="0 1 2 4"/>
  </asset>
  <worldbody>
    <geom name="f" type="plane"/><geom type="hfield" hfield="h"/><geom type="box" mesh="m"/>
    <body name="b" childclass="a" xyaxes="0 1 0 1 0 0">
      <freejoint/><geom name="g" type="mesh" mesh="m" contype="0" conaffinity="0"/><geom/>
      <replicate count="2" euler="0 0 9"><body name="c" zaxis="1 0 0"><joint/><joint type="ball"/>
        <frame axisangle="1 0 0 9"><geom type="capsule" fromto="0 0 0 1 0 0"/></frame></body></replicate>
    </body>
  </worldbody>
  <contact><pair geom1="f" geom2="g"/><exclude body1="world" body2="c"/></contact>
  <keyframe><key name="k" qpos="1 2"/></keyframe>
</mujoco>
