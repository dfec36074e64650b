/* What one would write first: every sphere against every primitive of its environment, in scalar code.
 * It works out a gradient only where one is needed. */
#include "peers/peer.h"
#include "workloads/support.h"

#include <stdlib.h>

typedef struct Solid {
    Placement place;
    uint32_t kind;
} Solid;

typedef struct Plain {
    const Workload *workload;
    Mode mode;
    Solid *solids;
    int64_t *first; /* [envs + 1] */
} Plain;

/* fmaxf is a call into libm, which would slow the loop unfairly. */
static inline float most(float a, float b)
{
    return a > b ? a : b;
}

static inline float least(float a, float b)
{
    return a < b ? a : b;
}

static inline void to_local(const Placement *place, const float *point, float local[3])
{
    float x = point[0] - place->centre[0], y = point[1] - place->centre[1], z = point[2] - place->centre[2];
    for (int axis = 0; axis < 3; axis++)
        local[axis] = place->axes[axis][0] * x + place->axes[axis][1] * y + place->axes[axis][2] * z;
}

/* How far a point lies beyond each pair of faces. A cylinder has its side first, and no second pair. */
static inline void excess_of(const Solid *solid, const float p[3], float excess[3])
{
    bool is_box = solid->kind == LW_CUBOID;
    excess[0] = (is_box ? fabsf(p[0]) : sqrtf(p[0] * p[0] + p[1] * p[1])) - solid->place.half[0];
    excess[1] = is_box ? fabsf(p[1]) - solid->place.half[1] : -INFINITY;
    excess[2] = fabsf(p[2]) - solid->place.half[2];
}

static inline float solid_distance(const Solid *solid, const float p[3])
{
    if (solid->kind == LW_SPHERE || solid->kind == LW_CAPSULE) {
        float z = most(fabsf(p[2]) - solid->place.half[2], 0.0f);
        return sqrtf(p[0] * p[0] + p[1] * p[1] + z * z) - solid->place.half[0];
    }
    float excess[3];
    excess_of(solid, p, excess);
    float x = most(excess[0], 0.0f), y = most(excess[1], 0.0f), z = most(excess[2], 0.0f);
    return sqrtf(x * x + y * y + z * z) + least(most(excess[0], most(excess[1], excess[2])), 0.0f);
}

/* Adds `weight` times the distance's gradient, in the world's frame. */
static void add_gradient(const Solid *solid, const float p[3], float weight, float *sum)
{
    float out[3] = {fabsf(p[0]), fabsf(p[1]), most(fabsf(p[2]) - solid->place.half[2], 0.0f)};
    if (solid->kind == LW_CUBOID || solid->kind == LW_CYLINDER) {
        float excess[3];
        excess_of(solid, p, excess);
        float largest = most(excess[0], most(excess[1], excess[2]));
        for (int axis = 0; axis < 3; axis++)
            out[axis] = largest > 0.0f ? most(excess[axis], 0.0f) : (float)(excess[axis] == largest);
    }
    if (solid->kind == LW_CYLINDER) {
        float radial = out[0] / most(sqrtf(p[0] * p[0] + p[1] * p[1]), 1e-12f);
        out[0] = radial * p[0];
        out[1] = radial * p[1];
    }
    weight /= most(sqrtf(out[0] * out[0] + out[1] * out[1] + out[2] * out[2]), 1e-12f);
    for (int axis = 0; axis < 3; axis++) {
        for (int i = 0; i < 3; i++)
            sum[i] += weight * copysignf(out[axis], p[axis]) * solid->place.axes[axis][i];
    }
}

static float sphere_cost(const Solid *solid, const Solid *end, const float *sphere, float *gradient)
{
    const float activation = WORKLOAD_ACTIVATION;
    float cost = 0.0f, p[3];
    for (; solid < end; solid++) {
        to_local(&solid->place, sphere, p);
        float depth = activation + sphere[3] - solid_distance(solid, p);
        if (depth > 0.0f) {
            cost += depth < activation ? depth * depth / (2 * activation) : depth - activation / 2;
            add_gradient(solid, p, -least(depth / activation, 1.0f), gradient);
        }
    }
    return cost;
}

static float sphere_distance(const Solid *solid, const Solid *end, const float *sphere, float *gradient)
{
    const Solid *nearest = NULL;
    float best = INFINITY, p[3];
    for (; solid < end; solid++) {
        to_local(&solid->place, sphere, p);
        float distance = solid_distance(solid, p);
        nearest = distance < best ? solid : nearest;
        best = least(distance, best);
    }
    if (nearest) {
        to_local(&nearest->place, sphere, p);
        add_gradient(nearest, p, 1.0f, gradient);
    }
    return best - sphere[3];
}

static void run(void *state, const Answers *answers)
{
    const Plain *plain = state;
    const Workload *workload = plain->workload;
    int64_t each = workload->horizon * workload->sphere_count;
    for (int64_t entry = 0; entry < workload->batch; entry++) {
        const int64_t *first = plain->first + workload->env_idx[entry];
        const Solid *solids = plain->solids + first[0], *end = plain->solids + first[1];
        for (int64_t i = entry * each; i < (entry + 1) * each; i++) {
            const float *sphere = workload->values + 4 * i;
            float *gradient = answers->gradient + 3 * i;
            gradient[0] = gradient[1] = gradient[2] = 0.0f;
            answers->value[i] = plain->mode == MODE_COST ? sphere_cost(solids, end, sphere, gradient)
                                                         : sphere_distance(solids, end, sphere, gradient);
        }
    }
}

static void *create(const Workload *workload, Mode mode)
{
    int32_t envs = lw_world_env_count(workload->world);
    LwObstacleDef obstacle;
    int64_t count = 0;
    for (int32_t env = 0; env < envs; env++) {
        for (int32_t slot = -1; next_obstacle(workload->world, env, &slot, &obstacle); count++) {
            if (obstacle.kind > LW_CYLINDER)
                return NULL;
        }
    }
    Plain plain = {workload, mode, allocate(count, sizeof(Solid)), allocate(envs + 1, sizeof(int64_t))};
    count = 0;
    for (int32_t env = 0; env < envs; env++) {
        for (int32_t slot = -1; next_obstacle(workload->world, env, &slot, &obstacle);)
            plain.solids[count++] = (Solid){obstacle_placement(&obstacle), obstacle.kind};
        plain.first[env + 1] = count;
    }
    return duplicate(&plain, 1, sizeof plain);
}

static void release(void *state)
{
    Plain *plain = state;
    free(plain->solids);
    free(plain->first);
    free(plain);
}

const Peer plain_peer = {"plain", 0, 2e-5f, create, run, release};
