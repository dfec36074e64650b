robot_cfg:
  kinematics:
    urdf_path: robot.urdf
    base_link: a
    collision_link_names: [a, b, e]
    collision_spheres:
      a: [{center: [0, 0, 0], radius: 0.1}]
      b: [{center: [0, 0, 1], radius: 0.2}, {center: [0, 0, 2], radius: -1}]
    collision_sphere_buffer: 0.01
    extra_collision_spheres: {e: 2}
    extra_links:
      e: {parent_link_name: d, link_name: e, joint_name: m, joint_type: FIXED, fixed_transform: [0, 0, 1, 1, 0, 0, 0]}
    self_collision_ignore: {a: [b]}
    self_collision_buffer: {a: 0.02}
    lock_joints: {j: 0.5}
    cspace: {joint_names: [j]}
