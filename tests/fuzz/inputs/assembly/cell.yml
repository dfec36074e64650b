robots:
  - {name: left, file_path: ../named/robot.urdf, joints: [j], up_axis: z}
  - name: right
    file_path: ../named/robot.urdf
    link: left/d
    pose: [0, 1, 0, 1, 0, 0, 0]
    joint: planar
    lock: {j: 0.5}
ignore: [[left/d, right/a]]
