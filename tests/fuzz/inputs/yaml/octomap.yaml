world:
  octomap:
    octomap: {binary: true, id: OcTree, resolution: 0.1, data: [0, -64, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 3, 0, 2, 0]}
