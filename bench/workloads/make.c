/* The built-in workloads. */
#include "workloads.h"
#include "workloads/arm.h"
#include "workloads/scenes.h"

#include <stdlib.h>
#include <string.h>

Workload workload_blank(Workload shape)
{
    shape.values = allocate(workload_count(&shape) * shape.width, sizeof(float));
    shape.env_idx = allocate(shape.batch, sizeof(int32_t));
    for (int64_t entry = 0; entry < shape.batch; entry++)
        shape.env_idx[entry] = (int32_t)(entry % lw_world_env_count(shape.world));
    return shape;
}

static Workload trajectories_in(LwWorld *world, int64_t batch, bool into_shelves)
{
    Random random = {4};
    Workload made = workload_blank(
        (Workload){.world = world, .batch = batch, .horizon = ARM_STEPS, .sphere_count = ARM_SPHERES, .width = 4});
    for (int64_t entry = 0; entry < batch; entry++) {
        double bearing = shelves_bearing(made.env_idx[entry]);
        ArmConfig start = into_shelves ? arm_reaching(&random, 0.0) : arm_anywhere(&random);
        ArmConfig end = into_shelves ? arm_reaching(&random, bearing) : arm_anywhere(&random);
        arm_trajectory(&start, &end, made.values + entry * ARM_STEPS * ARM_SPHERES * 4);
    }
    return made;
}

static Workload shelves(LwDevice *device, WorkloadSize size)
{
    return trajectories_in(shelves_world(device, size.envs, size.obstacles), size.batch, true);
}

static Workload scattered(LwDevice *device, WorkloadSize size)
{
    Workload ordered = shelves(device, size);
    int64_t count = workload_count(&ordered);
    Workload made =
        workload_blank((Workload){.world = ordered.world, .batch = count, .horizon = 1, .sphere_count = 1, .width = 4});
    Random random = {6};
    for (int64_t i = 0; i < count; i++) {
        int64_t place = random_below(&random, i + 1);
        memmove(made.values + 4 * i, made.values + 4 * place, sizeof(float[4]));
        made.env_idx[i] = made.env_idx[place];
        memcpy(made.values + 4 * place, ordered.values + 4 * i, sizeof(float[4]));
        made.env_idx[place] = ordered.env_idx[i / ARM_STEPS / ARM_SPHERES];
    }
    ordered.world = NULL;
    workload_release(&ordered);
    return made;
}

static Workload clutter(LwDevice *device, WorkloadSize size)
{
    return trajectories_in(clutter_world(device, size.envs, size.obstacles), size.batch, false);
}

static Workload meshes(LwDevice *device, WorkloadSize size)
{
    return trajectories_in(meshes_world(device, size.envs, size.obstacles, size.detail), size.batch, false);
}

/* Takes the mesh over. */
static Workload around_mesh(LwDevice *device, WorkloadSize size, LwMesh *mesh, float x)
{
    LwWorld *world = world_of(device, size.envs, LW_DEF(LwObstacleDef, .kind = LW_MESH, .mesh = mesh, .pose = {x}));
    lw_mesh_release(mesh);
    return trajectories_in(world, size.batch, false);
}

static Workload scan(LwDevice *device, WorkloadSize size)
{
    return around_mesh(device, size, surface_mesh(SURFACE_SCAN, size.detail), 0.8f);
}

static Workload terrain(LwDevice *device, WorkloadSize size)
{
    LwHeightsDef def = terrain_heights(size.detail);
    LwMesh *mesh = must_have(lw_mesh_from_heights(&def, &last_error));
    free((void *)def.heights);
    return around_mesh(device, size, mesh, 0.0f);
}

static Workload all_in_one_environment(const Workload *base, LwWorld *world)
{
    Workload made = *base;
    made.world = world;
    made = workload_blank(made);
    memcpy(made.values, base->values, (size_t)workload_count(base) * sizeof(float[4]));
    return made;
}

Workload workload_in_voxels(LwDevice *device, const Workload *base, int32_t side)
{
    float voxel_size = 2.56f / (float)side, lift = 0.4f;
    float *values = allocate((int64_t)side * side * side, sizeof(float));
    must(lw_world_bake(base->world,
                       LW_DEF(LwBakeDef, .values = values, .nx = side, .ny = side, .nz = side, .voxel_size = voxel_size,
                              .pose = {0.0f, 0.0f, lift}),
                       &last_error));
    const LwVoxelsDef *def = LW_DEF(LwVoxelsDef, .nx = side, .ny = side, .nz = side, .voxel_size = voxel_size,
                                    .values = LW_DEF(LwVoxelValues, .values = values));
    LwVoxels *field = must_have(lw_voxels_create(device, def, &last_error));
    LwWorld *world =
        world_of(device, 1, LW_DEF(LwObstacleDef, .kind = LW_VOXELS, .voxels = field, .pose = {0.0f, 0.0f, lift}));
    lw_voxels_release(field);
    free(values);
    return all_in_one_environment(base, world);
}

Workload workload_in_cloud(LwDevice *device, const Workload *base, int32_t points)
{
    float *places = surface_points(base->world, 0, points);
    LwCloud *cloud =
        must_have(lw_cloud_create(LW_DEF(LwCloudDef, .points = places, .point_count = points), &last_error));
    LwWorld *world = world_of(device, 1, LW_DEF(LwObstacleDef, .kind = LW_CLOUD, .cloud = cloud));
    lw_cloud_release(cloud);
    free(places);
    return all_in_one_environment(base, world);
}

static Workload voxels(LwDevice *device, WorkloadSize size)
{
    Workload base = shelves(device, size), made = workload_in_voxels(device, &base, size.detail);
    workload_release(&base);
    return made;
}

static Workload cloud(LwDevice *device, WorkloadSize size)
{
    Workload base = shelves(device, size), made = workload_in_cloud(device, &base, size.detail);
    workload_release(&base);
    return made;
}

static Workload arm_in_shelves(LwDevice *device, WorkloadSize size, WorkloadInput input, int64_t horizon)
{
    LwModel *model = arm_model();
    LwRobot *robot = must_have(lw_robot_create(device, model, NULL, &last_error));
    lw_model_release(model);
    return workload_blank((Workload){.world = shelves_world(device, size.envs, size.obstacles),
                                     .robot = robot,
                                     .input = input,
                                     .batch = size.batch,
                                     .horizon = horizon,
                                     .sphere_count = 1,
                                     .width = input == INPUT_EDGES ? 2 * ARM_JOINTS : ARM_JOINTS});
}

static Workload configs(LwDevice *device, WorkloadSize size)
{
    Random random = {7};
    Workload made = arm_in_shelves(device, size, INPUT_CONFIGS, 256);
    for (int64_t i = 0; i < workload_count(&made); i++) {
        ArmConfig config = arm_anywhere(&random);
        memcpy(made.values + i * made.width, config.joints, sizeof config.joints);
    }
    return made;
}

static Workload edges(LwDevice *device, WorkloadSize size)
{
    Random random = {8};
    Workload made = arm_in_shelves(device, size, INPUT_EDGES, 64);
    for (int64_t i = 0; i < workload_count(&made); i++) {
        ArmConfig start = arm_reaching(&random, 0.0);
        ArmConfig toward = arm_anywhere(&random);
        float length = 0.0f, *edge = made.values + i * made.width;
        for (int joint = 0; joint < ARM_JOINTS; joint++)
            length = hypotf(length, toward.joints[joint] - start.joints[joint]);
        for (int joint = 0; joint < ARM_JOINTS; joint++) {
            edge[joint] = start.joints[joint];
            edge[ARM_JOINTS + joint] = edge[joint] + (toward.joints[joint] - edge[joint]) / length;
        }
    }
    return made;
}

enum { GOAL_TRIES = 256 };

/* Of configurations that reach along the bearing, the free one whose hand is farthest out, and so deepest in the
 * shelves. */
static ArmConfig deepest_reach(const Workload *made, int64_t problem, double bearing, Random *random)
{
    ArmConfig tries[GOAL_TRIES];
    for (int i = 0; i < GOAL_TRIES; i++)
        tries[i] = arm_reaching(random, bearing);
    const LwRobotBufferDef *def = LW_DEF(LwRobotBufferDef, .configs = tries[0].joints, .batch = 1,
                                         .horizon = GOAL_TRIES, .batch_env_idx = made->env_idx + problem,
                                         .out_buffer = LW_DEF(LwRobotOutput, .want = LW_WANT_LINK_POSES));
    LwRobotBuffer *buffer = must_have(lw_robot_buffer_create(made->robot, def, &last_error));
    must(lw_robot_collide(made->world, buffer, LW_DEF(LwRobotQueryDef, .activation = 0.005f), &last_error));
    const LwRobotOutput *out = lw_robot_buffer_output(buffer);
    int best = 0;
    double farthest = 0.0;
    for (int i = 0; i < GOAL_TRIES; i++) {
        const float *hand = out->link_poses + (ptrdiff_t)7 * (i * (ARM_JOINTS + 1) + ARM_JOINTS);
        double reach = hand[0] * cos(bearing) + hand[1] * sin(bearing);
        if (out->value[i] == 0.0f && reach > farthest) {
            best = i;
            farthest = reach;
        }
    }
    lw_robot_buffer_release(buffer);
    return tries[best];
}

/* From beside the shelves to deep in them. */
static Workload problems(LwDevice *device, WorkloadSize size)
{
    Random random = {11};
    Workload made = arm_in_shelves(device, size, INPUT_EDGES, 1);
    for (int64_t problem = 0; problem < made.batch; problem++) {
        double bearing = shelves_bearing(made.env_idx[problem]);
        ArmConfig ends[2];
        ends[0] = deepest_reach(&made, problem, bearing - copysign(2.0, bearing), &random);
        ends[1] = deepest_reach(&made, problem, bearing, &random);
        memcpy(made.values + problem * made.width, ends, sizeof ends);
    }
    return made;
}

static Workload solids_in(LwDevice *device, LwWorld *world, WorkloadSize size, WorkloadInput input)
{
    return workload_of_solids(
        device, (Workload){.world = world, .input = input, .batch = size.batch, .urdf = size.urdf, .srdf = size.srdf});
}

static Workload links(LwDevice *device, WorkloadSize size)
{
    return solids_in(device, shelves_world(device, size.envs, size.obstacles), size, INPUT_CONFIGS);
}

static Workload link_edges(LwDevice *device, WorkloadSize size)
{
    return solids_in(device, shelves_world(device, size.envs, size.obstacles), size, INPUT_EDGES);
}

static Workload furnished(LwDevice *device, WorkloadSize size)
{
    return solids_in(device, meshes_world(device, size.envs, size.obstacles, size.detail), size, INPUT_CONFIGS);
}

static const struct {
    const char *name;
    Workload (*make)(LwDevice *device, WorkloadSize size);
    WorkloadSize size;
    bool is_grid;
} makers[] = {
    {"shelves", shelves, {.batch = 700, .envs = 700}},
    {"scattered", scattered, {.batch = 700, .envs = 700}},
    {"clutter", clutter, {.batch = 256, .envs = 16, .obstacles = 1000}},
    {"meshes", meshes, {.batch = 256, .envs = 8, .obstacles = 33}},
    {"scan", scan, {.batch = 256, .envs = 1, .detail = 400000}},
    {"terrain", terrain, {.batch = 256, .envs = 1, .detail = 1000}, true},
    {"voxels", voxels, {.batch = 700, .envs = 700, .detail = 128}, true},
    {"cloud", cloud, {.batch = 700, .envs = 700, .detail = 100000}},
    {"configs", configs, {.batch = 700, .envs = 700}},
    {"edges", edges, {.batch = 700, .envs = 700}},
    {"problems", problems, {.batch = 700, .envs = 700}},
    {"links", links, {.batch = 700, .envs = 700}},
    {"link_edges", link_edges, {.batch = 700, .envs = 700}},
    {"furnished", furnished, {.batch = 64, .envs = 64, .obstacles = 6}},
};

Workload workload_make(LwDevice *device, const char *name, WorkloadSize size)
{
    for (int i = 0; i < COUNT_OF(makers); i++) {
        if (strcmp(makers[i].name, name) != 0)
            continue;
        size.batch = size.batch ? size.batch : makers[i].size.batch;
        size.envs = size.envs ? size.envs : makers[i].size.envs;
        size.obstacles = size.obstacles ? size.obstacles : makers[i].size.obstacles;
        size.detail = size.detail ? size.detail : makers[i].size.detail;
        if (size.quick) {
            size.batch = (size.batch + 15) / 16;
            size.envs = (size.envs + 15) / 16;
            size.detail /= makers[i].is_grid ? 4 : 16;
        }
        return makers[i].make(device, size);
    }
    quit(2, "there is no workload named \"%s\"", name);
}

void workload_thin(Workload *workload, int64_t stride)
{
    int64_t floats = workload->horizon * workload->sphere_count * workload->width;
    workload->batch = (workload->batch + stride - 1) / stride;
    for (int64_t kept = 1; kept < workload->batch; kept++) {
        memmove(workload->values + kept * floats, workload->values + kept * stride * floats, floats * sizeof(float));
        workload->env_idx[kept] = workload->env_idx[kept * stride];
    }
}

void workload_release(Workload *workload)
{
    lw_world_release(workload->world);
    lw_robot_release(workload->robot);
    free(workload->values);
    free(workload->env_idx);
    *workload = (Workload){0};
}
