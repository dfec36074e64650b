cuboid:
  a: &box
    dims: [1, 2., .3e1]
    pose: &pose [0, 0, 1, 1, 0, 0, 0]
  b: {<<: [*box], enable: no}
point_cloud:
  ? "c"
  : {points: [[.nan, 0, 0], [1, 2, !!float 3]], pose: *pose}
mesh: ~
