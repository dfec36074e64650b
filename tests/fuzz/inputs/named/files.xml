<mujoco>
  <include file="part.xml"/>
  <asset><model file="part.xml"/><mesh file="cube.stl"/><hfield file="field.bin" size="1 1 1 1"/></asset>
  <worldbody>
    <geom type="mesh" mesh="cube"/><geom type="hfield" hfield="field"/><attach model="part" body="p" prefix="x/"/>
  </worldbody>
</mujoco>
