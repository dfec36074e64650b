#include "support/scene.h"

TestObstacle *add_to_scene(TestScene *scene, TestObstacle obstacle)
{
    if (scene->count == scene->capacity) {
        scene->capacity = 2 * scene->capacity + 4;
        TestObstacle *larger = ARRAY(TestObstacle, scene->capacity);
        for (int i = 0; i < scene->count; i++)
            larger[i] = scene->obstacles[i];
        scene->obstacles = larger;
    }
    int last = scene->count - 1;
    while (last >= 0 && scene->obstacles[last].env != obstacle.env)
        last--;
    obstacle.slot = last < 0 ? 0 : scene->obstacles[last].slot + 1;
    if (obstacle.env >= scene->env_count)
        scene->env_count = obstacle.env + 1;
    scene->obstacles[scene->count] = obstacle;
    return scene->obstacles + scene->count++;
}

TestScene scene_of(TestObstacle obstacle)
{
    TestScene scene = {0};
    add_to_scene(&scene, obstacle);
    return scene;
}

LwMesh *obstacle_mesh(const TestObstacle *obstacle)
{
    if (obstacle->def.kind != LW_MESH && obstacle->def.kind != LW_CONVEX_HULL)
        return NULL;
    if (obstacle->heights)
        return lw_mesh_from_heights(obstacle->heights, &last_error);
    Triangles given = obstacle->given.count ? obstacle->given : obstacle->mesh;
    return lw_mesh_create(
        LW_DEF(LwMeshDef, .vertices = given.corners, .vertex_count = 3 * given.count, .face_count = given.count),
        &last_error);
}

void obstacle_set(LwDevice *device, LwWorld *world, const TestObstacle *obstacle)
{
    LwObstacleDef def = obstacle->def;
    def.size = sizeof def;
    def.mesh = obstacle_mesh(obstacle);
    if (def.kind == LW_VOXELS)
        def.voxels = lw_voxels_create(device, &obstacle->grid, &last_error);
    if (def.kind == LW_CLOUD)
        def.cloud = lw_cloud_create(LW_DEF(LwCloudDef, .points = obstacle->point_count ? obstacle->points : NULL,
                                           .point_count = obstacle->point_count),
                                    &last_error);
    OK(lw_obstacle_set(world, obstacle->env, obstacle->slot, &def, &last_error));
    lw_mesh_release(def.mesh);
    lw_voxels_release(def.voxels);
    lw_cloud_release(def.cloud);
}

LwWorld *scene_world(LwDevice *device, const TestScene *scene)
{
    LwWorld *world = lw_world_create(device, LW_DEF(LwWorldDef, .env_count = scene->env_count), &last_error);
    for (int i = 0; i < scene->count; i++)
        obstacle_set(device, world, scene->obstacles + i);
    OK(lw_world_commit(world, &last_error));
    return world;
}

TestObstacle mesh_obstacle(Triangles mesh)
{
    return (TestObstacle){.def.kind = LW_MESH, .mesh = mesh};
}

static bool is_hull_face(const float *points, int count, const int face[3])
{
    Point a = point_at(points + 3 * face[0]);
    Point normal = cross(minus(point_at(points + 3 * face[1]), a), minus(point_at(points + 3 * face[2]), a));
    int sides = 0;
    for (int i = 0; i < count; i++) {
        double height = dot(normal, minus(point_at(points + 3 * i), a));
        sides |= (height > 1e-13 * norm(normal)) | (height < -1e-13 * norm(normal)) << 1;
    }
    return sides != 3;
}

static void add_triangle(Triangles *mesh, const float *points, const int face[3])
{
    for (int corner = 0; corner < 3; corner++)
        memcpy(mesh->corners + 9 * mesh->count + 3 * corner, points + 3 * face[corner], 3 * sizeof(float));
    mesh->count++;
}

TestObstacle hull_obstacle(const float *points, int count)
{
    TestObstacle hull = {.def.kind = LW_CONVEX_HULL};
    hull.mesh.corners = ARRAY(float, 9 * count * count * count);
    hull.given.corners = ARRAY(float, 9 * count);
    for (int a = 0; a < count; a++) {
        /* The library gets a tangle of triangles that only has the same vertices. */
        add_triangle(&hull.given, points, (int[]){a, (a + 1) % count, (a + 2) % count});
        for (int b = a + 1; b < count; b++)
            for (int c = b + 1; c < count; c++)
                if (is_hull_face(points, count, (int[]){a, b, c}))
                    add_triangle(&hull.mesh, points, (int[]){a, b, c});
    }
    return hull;
}

TestObstacle voxel_obstacle(int nx, int ny, int nz, float voxel_size, const float *values)
{
    const LwVoxelValues *given = test_copy(LW_DEF(LwVoxelValues, .values = values), sizeof *given);
    return (TestObstacle){.def.kind = LW_VOXELS,
                          .grid = {sizeof(LwVoxelsDef), nx, ny, nz, voxel_size, .values = given}};
}

TestObstacle cloud_obstacle(const float *points, int count, float radius)
{
    return (TestObstacle){.def = {.kind = LW_CLOUD, .radius = radius}, .points = points, .point_count = count};
}

/* The distance to a ball. */
static TestObstacle random_field(double size)
{
    enum { NX = 5, NY = 6, NZ = 4 };
    float *values = ARRAY(float, NX *NY *NZ);
    double cell = size / 4, radius = random_in(0.2, 0.4) * size;
    for (int i = 0; i < NX * NY * NZ; i++) {
        int x = i / (NY * NZ), y = i / NZ % NY, z = i % NZ;
        values[i] = (float)(cell * norm((Point){x - 2.1, y - 2.4, z - 1.3}) - radius);
    }
    return voxel_obstacle(NX, NY, NZ, (float)cell, values);
}

static TestObstacle random_cloud(double size)
{
    int count = 1 + random_below(80);
    float *points = ARRAY(float, 3 * count);
    for (int i = 0; i < count; i++)
        random_point(points + 3 * i, size / 2);
    return cloud_obstacle(points, count, random_below(2) ? (float)random_in(0, 0.03) : 0.0f);
}

static TestObstacle random_mesh(double size)
{
    TestObstacle obstacle = mesh_obstacle(random_below(2) ? torus_mesh(5) : cube_mesh(0.4));
    bool uniform = random_below(2);
    for (int axis = 0; axis < 3; axis++)
        obstacle.def.scale[axis] = (float)(uniform ? size : size * random_in(0.5, 1.3) * (random_below(3) ? 1 : -1));
    return obstacle;
}

static TestObstacle random_hull(double size)
{
    int count = 4 + random_below(10);
    float *points = ARRAY(float, 3 * count);
    for (int i = 0; i < count; i++)
        random_point(points + 3 * i, 0.5);
    TestObstacle obstacle = hull_obstacle(points, count);
    memcpy(obstacle.def.scale, random_mesh(size).def.scale, sizeof obstacle.def.scale);
    return obstacle;
}

static TestObstacle random_primitive(LwKind kind, double size)
{
    float dims[3], base[3], tip[3];
    for (int axis = 0; axis < 3; axis++)
        dims[axis] = (float)(size * random_in(0.1, 1.2));
    float radius = (float)(size * random_in(0.1, 0.5)), height = (float)(size * random_in(0.1, 1.2));
    random_point(base, size / 2);
    random_point(tip, size / 2);
    LwObstacleDef def = {.kind = kind};
    def.radius = kind == LW_SPHERE || kind == LW_CAPSULE || kind == LW_CYLINDER ? radius : 0;
    def.height = kind == LW_CYLINDER ? height : 0;
    for (int axis = 0; axis < 3; axis++) {
        def.dims[axis] = kind == LW_CUBOID ? dims[axis] : 0;
        def.radii[axis] = kind == LW_ELLIPSOID ? dims[axis] / 2 : 0;
        def.base[axis] = kind == LW_CAPSULE ? base[axis] : 0;
        def.tip[axis] = kind == LW_CAPSULE ? tip[axis] : 0;
    }
    return (TestObstacle){def};
}

TestObstacle random_obstacle(LwKind kind, double reach, double size)
{
    TestObstacle obstacle = kind == LW_MESH          ? random_mesh(size)
                            : kind == LW_CONVEX_HULL ? random_hull(size)
                            : kind == LW_VOXELS      ? random_field(size)
                            : kind == LW_CLOUD       ? random_cloud(size)
                                                     : random_primitive(kind, size);
    random_pose(obstacle.def.pose, reach);
    return obstacle;
}

TestScene random_scene(int env_count, int count, LwKind last_kind, double reach, double size)
{
    TestScene scene = {.env_count = env_count};
    for (int env = 0; env < env_count; env++)
        for (int i = 0; i < count; i++) {
            int kind = 1 + i % (int)last_kind;
            TestObstacle obstacle =
                random_obstacle(kind == LW_PLANE && i > LW_PLANE ? LW_CUBOID : (LwKind)kind, reach, size);
            if (obstacle.def.kind == LW_PLANE)
                memcpy(obstacle.def.pose, (float[]){0, 0, (float)-reach, 1, 0.03f, -0.02f, 0.4f},
                       sizeof obstacle.def.pose);
            obstacle.env = env;
            add_to_scene(&scene, obstacle);
        }
    return scene;
}
