# The arm as cuRobo describes a robot, with rough spheres and a camera that the URDF lacks.
robot_cfg:
  kinematics:
    urdf_path: mesh_arm.urdf
    base_link: base
    extra_links:
      camera:
        parent_link_name: hand
        joint_name: camera_mount
        joint_type: FIXED
        fixed_transform: [0, 0.05, 0, 0.7071068, 0, 0.7071068, 0]
    collision_spheres:
      base:
        - {center: [0, 0, 0.02], radius: 0.12}
      turret:
        - {center: [0, 0, 0.06], radius: 0.07}
      upper_arm:
        - {center: [0, 0, 0.11], radius: 0.075}
        - {center: [0, 0, 0.23], radius: 0.075}
      forearm:
        - {center: [0, 0, 0.075], radius: 0.065}
        - {center: [0, 0, 0.185], radius: 0.065}
      hand:
        - {center: [0, 0, 0.055], radius: 0.08}
      finger:
        - {center: [0, 0, 0.03], radius: 0.015}
      camera:
        - {center: [0, 0, 0.01], radius: 0.02}
    collision_sphere_buffer: 0.005
    self_collision_buffer: {hand: 0.02}
    self_collision_ignore:
      turret: [base, upper_arm]
      upper_arm: [base, forearm]
      forearm: [hand, finger, camera]
      finger: [hand, camera]
    lock_joints: {grip: 0.01}
    cspace:
      joint_names: [wrist, elbow, shoulder, turn, grip]
