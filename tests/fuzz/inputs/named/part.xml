<mujoco model="part"><worldbody><body name="p"><joint/><geom size="1"/></body></worldbody></mujoco>
