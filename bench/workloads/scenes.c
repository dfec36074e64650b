#include "workloads/scenes.h"

static LwWorld *empty_world(LwDevice *device, int32_t envs)
{
    return must_have(lw_world_create(device, LW_DEF(LwWorldDef, .env_count = envs), &last_error));
}

static LwWorld *committed(LwWorld *world)
{
    must(lw_world_commit(world, &last_error));
    return world;
}

static void add(LwWorld *world, int32_t env, Pose pose, LwObstacleDef obstacle)
{
    obstacle.size = sizeof obstacle;
    pose_to_floats(pose, obstacle.pose);
    if (lw_obstacle_add(world, env, &obstacle, &last_error) < 0)
        must(last_error.status);
}

static LwObstacleDef box(double x, double y, double z)
{
    return (LwObstacleDef){.kind = LW_CUBOID, .dims = {(float)x, (float)y, (float)z}};
}

double shelves_bearing(int32_t env)
{
    return 1.5 * sin(env * 2.4);
}

/* Three boards between two sides and a back, and cans on the boards. */
static void add_shelves(LwWorld *world, int32_t env, int32_t obstacles, Random *random)
{
    enum { BOARDS = 3, FRAME = BOARDS + 3 };
    const double depth = 0.4, gap = 0.33, thickness = 0.03, height = (BOARDS - 1) * gap;
    double away = random_between(random, 0.62, 0.8), lowest = random_between(random, 0.05, 0.25);
    double width = random_between(random, 0.9, 1.2);
    Pose unit = pose_times(pose_about_z(shelves_bearing(env)), pose_at(away, 0.0, lowest));
    for (int board = 0; board < BOARDS; board++)
        add(world, env, pose_times(unit, pose_at(0, 0, board * gap)), box(depth, width, thickness));
    for (int side = -1; side <= 1; side += 2)
        add(world, env, pose_times(unit, pose_at(0, side * width / 2, height / 2)), box(depth, thickness, height));
    add(world, env, pose_times(unit, pose_at(depth / 2, 0, height / 2)), box(thickness, width, height));
    for (int can = FRAME; can < obstacles; can++) {
        double x = depth * random_between(random, -0.4, 0.4), y = width * random_between(random, -0.4, 0.4);
        add(world, env, pose_times(unit, pose_at(x, y, can % BOARDS * gap + 0.085)),
            (LwObstacleDef){.kind = LW_CYLINDER, .radius = 0.03f, .height = 0.14f});
    }
}

LwWorld *shelves_world(LwDevice *device, int32_t envs, int32_t obstacles)
{
    Random random = {1};
    LwWorld *world = empty_world(device, envs);
    for (int32_t env = 0; env < envs; env++)
        add_shelves(world, env, obstacles ? obstacles : 7 + (env + 5) % 15, &random);
    return committed(world);
}

static LwObstacleDef small_primitive(Random *random, int32_t index)
{
    float size[3];
    for (int i = 0; i < 3; i++)
        size[i] = (float)random_between(random, 0.03, 0.15);
    const LwObstacleDef kinds[] = {
        box(size[0], size[1], size[2]),
        {.kind = LW_SPHERE, .radius = size[0] / 2},
        {.kind = LW_CAPSULE, .radius = size[0] / 4, .tip = {0.0f, size[1] / 4, size[2]}},
        {.kind = LW_CYLINDER, .radius = size[0] / 2, .height = size[1]},
    };
    return kinds[index % COUNT_OF(kinds)];
}

LwWorld *clutter_world(LwDevice *device, int32_t envs, int32_t obstacles)
{
    Random random = {2};
    LwWorld *world = empty_world(device, envs);
    for (int32_t env = 0; env < envs; env++) {
        for (int32_t i = 0; i < obstacles; i++) {
            Pose pose = random_pose(&random, 1.5);
            add(world, env, pose, small_primitive(&random, i));
        }
    }
    return committed(world);
}

/* About 0.2 m across. */
static LwMesh *part_mesh(Surface surface, int64_t count)
{
    Triangles triangles = triangles_make(surface, count);
    for (int64_t i = 0; i < 3 * triangles.vertex_count; i++)
        triangles.vertices[i] *= 0.1f;
    LwMesh *mesh = triangles_to_mesh(&triangles);
    triangles_release(&triangles);
    return mesh;
}

LwWorld *meshes_world(LwDevice *device, int32_t envs, int32_t obstacles, int32_t triangles)
{
    static const int32_t sizes[] = {500, 2000, 1000, 24000, 6000, 12000};
    static const Surface surfaces[] = {SURFACE_RING, SURFACE_LUMP, SURFACE_CUP};
    LwMesh *meshes[COUNT_OF(sizes)];
    for (int i = 0; i < COUNT_OF(meshes); i++)
        meshes[i] = part_mesh(surfaces[i % COUNT_OF(surfaces)], triangles ? triangles : sizes[i]);
    Random random = {3};
    LwWorld *world = empty_world(device, envs);
    for (int32_t env = 0; env < envs; env++) {
        for (int32_t i = 0; i < obstacles; i++) {
            float scale = (float)random_between(&random, 1.0, 2.0);
            add(world, env, random_pose(&random, 0.9),
                (LwObstacleDef){.kind = LW_MESH, .mesh = meshes[i % COUNT_OF(meshes)], .scale = {scale, scale, scale}});
        }
    }
    for (int i = 0; i < COUNT_OF(meshes); i++)
        lw_mesh_release(meshes[i]);
    return committed(world);
}

LwWorld *world_of(LwDevice *device, int32_t envs, const LwObstacleDef *obstacle)
{
    LwWorld *world = empty_world(device, envs);
    for (int32_t env = 0; env < envs; env++)
        add(world, env, pose_from_floats(obstacle->pose), *obstacle);
    return committed(world);
}
