/* nanoflann: the nearest point from its static k-d tree, with three dimensions fixed when compiling. */
#include "peers/peer.h"

#include <nanoflann.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace
{

struct Points {
    std::vector<std::array<float, 3>> points;

    explicit Points(const LwCloudInfo &cloud)
    {
        for (int64_t i = 0; i < cloud.point_count; i++)
            points.push_back({cloud.x[i], cloud.y[i], cloud.z[i]});
    }
    size_t kdtree_get_point_count() const
    {
        return points.size();
    }
    float kdtree_get_pt(size_t index, size_t axis) const
    {
        return points[index][axis];
    }
    template <class Box>
    bool kdtree_get_bbox(Box &) const
    {
        return false;
    }
};

struct Nanoflann {
    const Workload *workload;
    Points points;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<float, Points>, Points, 3> tree{3, points};
};

void *create(const Workload *workload, Mode)
{
    const LwCloudInfo *cloud = only_cloud(workload->world);
    return cloud ? new Nanoflann{workload, Points(*cloud)} : nullptr;
}

void run(void *state, const Answers *answers)
{
    const auto &peer = *static_cast<Nanoflann *>(state);
    for (int64_t i = 0; i < workload_count(peer.workload); i++) {
        const float *sphere = peer.workload->values + 4 * i;
        uint32_t nearest;
        float squared;
        peer.tree.knnSearch(sphere, 1, &nearest, &squared);
        answers->value[i] = std::sqrt(squared) - sphere[3];
    }
}

void release(void *state)
{
    delete static_cast<Nanoflann *>(state);
}

} // namespace

const Peer nanoflann_peer = {"nanoflann", PEER_NO_GRADIENT, 2e-5f, create, run, release};
