name: cell
fixed_frame_transforms:
- {header: {frame_id: table}, child_frame_id: world, transform: {translation: [0, 0, 1], rotation: [0, 0, 0, 1]}}
world:
  collision_objects:
  - id: a
    header: {frame_id: table}
    operation: "\0"
    pose: {position: {x: 1, y: 0, z: 0}, orientation: {w: 1}}
    primitives: [{type: 1, dimensions: [1, 2, 3]}, {type: cylinder, dimensions: [2, 0.5]}]
    planes: [{coef: [0, 1, 1, 2]}]
    meshes:
    - {resource: "file://cube.stl", dimensions: [1, 1, 2]}
    - vertices: [{x: 0, y: 0, z: 0}, {x: 1, y: 0, z: 0}, {x: 0, y: 1, z: 0}]
      triangles: [{vertex_indices: [0, 1, 2]}]
    mesh_poses: [{position: [0, 0, 1]}, {orientation: [0, 0, 1, 0]}]
---
