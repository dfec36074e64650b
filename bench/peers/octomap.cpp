/* OctoMap at its fastest: one ray for each cell that was hit, and no nodes outside the grid. */
#include "peers/octomap.h"

#include <dynamicEDT3D/dynamicEDTOctomap.h>

#include <cmath>
#include <cstdlib>
#include <memory>
#include <vector>

namespace
{

using octomap::point3d;

struct Scan {
    octomap::Pointcloud points; /* in the world */
    point3d origin;
};

struct Mapper {
    octomap::OcTree tree;
    std::unique_ptr<DynamicEDTOctomap> distances;
    std::vector<Scan> scans;
};

Scan scan_of(const LwFrameDef &frame)
{
    const float *pose = frame.pose;
    Scan scan{{}, {pose[0], pose[1], pose[2]}};
    float *points = frame_points(&frame);
    for (const float *point = points; point < points + 3L * frame.width * frame.height; point += 3)
        if (!std::isnan(point[0]))
            scan.points.push_back(point[0], point[1], point[2]);
    free(points);
    scan.points.transform({scan.origin, octomath::Quaternion(pose[3], pose[4], pose[5], pose[6])});
    return scan;
}

} // namespace

void *octomap_peer_create(const Footage *footage)
{
    const LwMapDef &grid = footage->grid;
    auto *mapper = new Mapper{octomap::OcTree(grid.voxel_size), {}, {}};
    float half = 0.5f * static_cast<float>(grid.nx - 1) * grid.voxel_size;
    point3d centre(grid.pose[0], grid.pose[1], grid.pose[2]);
    point3d low = centre - point3d(half, half, half), high = centre + point3d(half, half, half);
    mapper->tree.setBBXMin(low);
    mapper->tree.setBBXMax(high);
    mapper->tree.useBBXLimit(true);
    bool unobserved_is_solid = !(grid.flags & LW_MAP_UNOBSERVED_FREE);
    mapper->distances = std::make_unique<DynamicEDTOctomap>(0.3f, &mapper->tree, low, high, unobserved_is_solid);
    for (const LwFrameDef &frame : footage->frames)
        mapper->scans.push_back(scan_of(frame));
    return mapper;
}

void octomap_peer_run(void *peer)
{
    auto *mapper = static_cast<Mapper *>(peer);
    const bool lazy = false, discretize = true;
    for (const Scan &scan : mapper->scans) {
        mapper->tree.insertPointCloud(scan.points, scan.origin, -1.0, lazy, discretize);
        mapper->distances->update();
    }
}

double octomap_peer_share_seen(const void *peer)
{
    const auto *mapper = static_cast<const Mapper *>(peer);
    double inside = 0, seen = 0;
    for (const point3d &point : mapper->scans.back().points) {
        float distance = mapper->distances->getDistance(point); /* negative outside the grid */
        inside += distance >= 0;
        seen += distance >= 0 && distance < 1.01 * mapper->tree.getResolution();
    }
    return seen / inside;
}

void octomap_peer_release(void *peer)
{
    delete static_cast<Mapper *>(peer);
}
