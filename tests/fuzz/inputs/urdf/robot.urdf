<?xml version="1.0"?>
<robot name="r">
<link name="a"><collision><origin xyz="0 0 1" rpy="0 1 0"/><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="b"><collision><geometry><box size="1 2 3"/></geometry></collision>
<collision><geometry><sphere radius="0.1"/></geometry></collision></link>
<link name="c"><collision><geometry><mesh filename="cube.stl" scale="1 1 2"/></geometry></collision>
<collision><geometry><cylinder radius="1" length="2"/></geometry></collision></link>
<link name="d"><collision><geometry><sphere radius="0.2"/></geometry></collision></link>
<joint name="j" type="revolute"><parent link="a"/><child link="b"/><axis xyz="0 0 1"/><limit lower="-1" upper="1"/></joint>
<joint name="k" type="prismatic"><parent link="b"/><child link="c"/><mimic joint="j" multiplier="2" offset="1"/></joint>
<joint name="l" type="fixed"><parent link="c"/><child link="d"/><origin xyz="1 0 0"/></joint>
</robot>
