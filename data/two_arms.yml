# Two arms that face each other, 1 m apart. The right one keeps its gripper open.
robots:
  - name: left
    file_path: arm.urdf
    srdf: arm.srdf
    pose: [0, 0.5, 0, 0.7071068, 0, 0, -0.7071068]
  - name: right
    file_path: arm.urdf
    srdf: arm.srdf
    pose: [0, -0.5, 0, 0.7071068, 0, 0, 0.7071068]
    lock: {gripper: 0.04}
