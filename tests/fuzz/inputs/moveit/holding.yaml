robot_state:
  joint_state: {name: [j], position: [0.5]}
  attached_collision_objects:
  - link_name: d
    touch_links: [b, thumb]
    object:
      id: cup
      header: {frame_id: a}
      primitives: [{type: 2, dimensions: [0.1]}, {type: 1, dimensions: [1, 1, 1]}]
world:
  collision_objects:
  - {id: wall, primitives: [{type: box, dimensions: [1, 2, 3]}]}
link_padding: [{link_name: d, padding: 0.01}]
link_scale: [{link_name: a, scale: 1.5}]
allowed_collision_matrix:
  entry_names: [a, b, cup, wall]
  entry_values: [[0, 0, 1, 1], [0, 0, 0, 0], {enabled: [1, 0, 0, 1]}, [1, 0, 1, 0]]
  default_entry_names: [wall, c]
  default_entry_values: [true, false]
