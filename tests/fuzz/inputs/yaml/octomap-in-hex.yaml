world:
  octomap:
    octomap: {binary: true, id: OcTree, resolution: 0.1, data: 789C6338C0CC801B323100001A2E00ED}
