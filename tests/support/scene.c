#include "support/scene.h"

Thing *room_add(Room *room, Thing thing)
{
    if (room->count == room->capacity) {
        room->capacity = 2 * room->capacity + 4;
        Thing *larger = ARRAY(Thing, room->capacity);
        for (int i = 0; i < room->count; i++)
            larger[i] = room->things[i];
        room->things = larger;
    }
    int last = room->count - 1;
    while (last >= 0 && room->things[last].env != thing.env)
        last--;
    thing.slot = last < 0 ? 0 : room->things[last].slot + 1;
    if (thing.env >= room->env_count)
        room->env_count = thing.env + 1;
    room->things[room->count] = thing;
    return room->things + room->count++;
}

Room room_of(Thing thing)
{
    Room room = {0};
    room_add(&room, thing);
    return room;
}

static LwMesh *mesh_of(const Thing *thing)
{
    if (thing->heights)
        return lw_mesh_from_heights(thing->heights, &last_error);
    Triangles given = thing->given.count ? thing->given : thing->mesh;
    return lw_mesh_create(
        LW_DEF(LwMeshDef, .vertices = given.corners, .vertex_count = 3 * given.count, .face_count = given.count),
        &last_error);
}

void thing_set(LwDevice *device, LwWorld *world, const Thing *thing)
{
    LwObstacleDef def = thing->def;
    def.size = sizeof def;
    if (def.kind == LW_MESH)
        def.mesh = mesh_of(thing);
    if (def.kind == LW_VOXELS)
        def.voxels = lw_voxels_create(device, &thing->grid, &last_error);
    if (def.kind == LW_CLOUD)
        def.cloud = lw_cloud_create(LW_DEF(LwCloudDef, .points = thing->points, .point_count = thing->point_count),
                                    &last_error);
    OK(lw_obstacle_set(world, thing->env, thing->slot, &def, &last_error));
    lw_mesh_release(def.mesh);
    lw_voxels_release(def.voxels);
    lw_cloud_release(def.cloud);
}

LwWorld *room_world(LwDevice *device, const Room *room)
{
    LwWorld *world = lw_world_create(device, LW_DEF(LwWorldDef, .env_count = room->env_count), &last_error);
    for (int i = 0; i < room->count; i++)
        thing_set(device, world, room->things + i);
    OK(lw_world_commit(world, &last_error));
    return world;
}

Thing mesh_thing(Triangles mesh)
{
    return (Thing){.def.kind = LW_MESH, .mesh = mesh};
}

Thing voxel_thing(int nx, int ny, int nz, float voxel_size, const float *values)
{
    const LwVoxelValues *given = test_copy(LW_DEF(LwVoxelValues, .values = values), sizeof *given);
    return (Thing){.def.kind = LW_VOXELS, .grid = {sizeof(LwVoxelsDef), nx, ny, nz, voxel_size, .values = given}};
}

Thing cloud_thing(const float *points, int count, float radius)
{
    return (Thing){.def = {.kind = LW_CLOUD, .radius = radius}, .points = points, .point_count = count};
}

/* The distance to a ball. */
static Thing random_field(double size)
{
    enum { NX = 5, NY = 6, NZ = 4 };
    float *values = ARRAY(float, NX *NY *NZ);
    double cell = size / 4, radius = random_in(0.2, 0.4) * size;
    for (int i = 0; i < NX * NY * NZ; i++) {
        int x = i / (NY * NZ), y = i / NZ % NY, z = i % NZ;
        values[i] = (float)(cell * norm((Point){x - 2.1, y - 2.4, z - 1.3}) - radius);
    }
    return voxel_thing(NX, NY, NZ, (float)cell, values);
}

static Thing random_cloud(double size)
{
    int count = 1 + random_below(80);
    float *points = ARRAY(float, 3 * count);
    for (int i = 0; i < count; i++)
        random_point(points + 3 * i, size / 2);
    return cloud_thing(points, count, random_below(2) ? (float)random_in(0, 0.03) : 0.0f);
}

static Thing random_mesh(double size)
{
    Thing thing = mesh_thing(random_below(2) ? torus_mesh(5) : cube_mesh(0.4));
    bool uniform = random_below(2);
    for (int axis = 0; axis < 3; axis++)
        thing.def.scale[axis] = (float)(uniform ? size : size * random_in(0.5, 1.3) * (random_below(3) ? 1 : -1));
    return thing;
}

static Thing random_primitive(LwKind kind, double size)
{
    Thing thing = {.def.kind = kind};
    for (int axis = 0; axis < 3; axis++)
        thing.def.dims[axis] = (float)(size * random_in(0.1, 1.2));
    thing.def.radius = (float)(size * random_in(0.1, 0.5));
    thing.def.height = (float)(size * random_in(0.1, 1.2));
    random_point(thing.def.base, size / 2);
    random_point(thing.def.tip, size / 2);
    return thing;
}

Thing random_thing(LwKind kind, double reach, double size)
{
    Thing thing = kind == LW_MESH     ? random_mesh(size)
                  : kind == LW_VOXELS ? random_field(size)
                  : kind == LW_CLOUD  ? random_cloud(size)
                                      : random_primitive(kind, size);
    random_pose(thing.def.pose, reach);
    return thing;
}

Room random_room(int env_count, int count, LwKind last_kind, double reach, double size)
{
    Room room = {.env_count = env_count};
    for (int env = 0; env < env_count; env++)
        for (int i = 0; i < count; i++) {
            int kind = 1 + i % (int)last_kind;
            Thing thing = random_thing(kind == LW_PLANE && i > LW_PLANE ? LW_CUBOID : (LwKind)kind, reach, size);
            if (thing.def.kind == LW_PLANE)
                memcpy(thing.def.pose, (float[]){0, 0, (float)-reach, 1, 0.03f, -0.02f, 0.4f}, sizeof thing.def.pose);
            thing.env = env;
            room_add(&room, thing);
        }
    return room;
}
