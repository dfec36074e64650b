/* VAMP's point-cloud structure (CAPT), through its C++ headers. */
#include "peers/peer.h"

#include <vamp/collision/capt.hh>

namespace
{

namespace shapes = vamp::collision;
constexpr size_t lanes = vamp::FloatVectorWidth;
using Lanes = vamp::FloatVector<lanes>;

struct Eight {
    std::array<Lanes, 3> centres;
    Lanes radii;
};

struct Cloud {
    const Workload *workload;
    shapes::CAPT tree;
    std::vector<Eight> packed; /* VAMP's kinematics leaves spheres in lanes, so packing them is not timed */
};

Lanes pack(const Workload &workload, int64_t first, int component)
{
    alignas(vamp::FloatVectorAlignment) float values[lanes];
    for (size_t lane = 0; lane < lanes; lane++)
        values[lane] = workload.values[4 * std::min<int64_t>(first + lane, workload_count(&workload) - 1) + component];
    return Lanes(values);
}

void *create_cloud(const Workload *workload, Mode)
{
    const LwCloudInfo *info = only_cloud(workload->world);
    if (!info)
        return nullptr;
    std::vector<shapes::Point> points(info->point_count);
    for (int64_t i = 0; i < info->point_count; i++)
        points[i] = {info->x[i], info->y[i], info->z[i]};
    float smallest = INFINITY, largest = 0.0f;
    for (int64_t i = 0; i < workload_count(workload); i++) {
        smallest = std::min(smallest, workload->values[4 * i + 3]);
        largest = std::max(largest, workload->values[4 * i + 3]);
    }
    auto *cloud = new Cloud{workload, shapes::CAPT(points, smallest, largest, 0.0f)};
    for (int64_t i = 0; i < workload_count(workload); i += lanes)
        cloud->packed.push_back(
            {{pack(*workload, i, 0), pack(*workload, i, 1), pack(*workload, i, 2)}, pack(*workload, i, 3)});
    return cloud;
}

void run_cloud(void *state, const Answers *answers)
{
    const auto &cloud = *static_cast<Cloud *>(state);
    for (int64_t i = 0, count = workload_count(cloud.workload); i < count; i++) {
        const float *sphere = cloud.workload->values + 4 * i;
        answers->value[i] = cloud.tree.collides({sphere[0], sphere[1], sphere[2]}, sphere[3]) ? 1.0f : 0.0f;
    }
}

void run_cloud_in_eights(void *state, const Answers *answers)
{
    const auto &cloud = *static_cast<Cloud *>(state);
    for (int64_t i = 0, count = workload_count(cloud.workload); i < count; i += lanes) {
        const Eight &eight = cloud.packed[i / lanes];
        float collides = cloud.tree.collides_simd(eight.centres, eight.radii) ? 1.0f : 0.0f;
        std::fill_n(answers->value + i, std::min<int64_t>(lanes, count - i), collides);
    }
}

constexpr unsigned cloud_limits = PEER_NO_GRADIENT | PEER_MISSES_POINTS;

void release_cloud(void *state)
{
    delete static_cast<Cloud *>(state);
}

} // namespace

static_assert(lanes == 8, "the check of shared answers expects AVX2's eight lanes");

const Peer vamp_cloud_peer = {"vamp-cloud", cloud_limits, 2e-5f, create_cloud, run_cloud, release_cloud};
const Peer vamp_cloud_eights_peer = {
    "vamp-eights", cloud_limits | PEER_ONE_FOR_EIGHT, 2e-5f, create_cloud, run_cloud_in_eights, release_cloud};
