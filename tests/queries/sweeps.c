#include "support/query.h"

static const float *random_dts(int count)
{
    float *dts = ARRAY(float, count);
    for (int i = 0; i < count; i++)
        dts[i] = (float)random_in(0.2, 1);
    return dts;
}

/* Short and long moves, plain and weighted by speed. */
static void check_sweeps(Thing thing, int batch)
{
    Room room = room_of(thing);
    const double strides[] = {0.02, 0.3, 0.3, 1};
    for (int i = 0; i < LENGTH(strides); i++) {
        Ask ask = ask_swept(random_walks(batch, 3, 2, 0.45, strides[i]), batch, 3, 2);
        ask.input.dt = i % 2 ? NULL : random_dts(batch);
        check_room(&room, ask);
    }
}

Test(sweeps, of_cuboids_match_brute_force)
{
    for (int i = 0; i < 3; i++)
        check_sweeps(random_thing(LW_CUBOID, 0.1, 0.8), 16);
}

Test(sweeps, of_cylinders_match_brute_force)
{
    for (int i = 0; i < 3; i++)
        check_sweeps(random_thing(LW_CYLINDER, 0.1, 0.8), 16);
}

Test(sweeps, of_spheres_capsules_and_planes_match_brute_force)
{
    check_sweeps(random_thing(LW_SPHERE, 0.1, 0.8), 16);
    check_sweeps(random_thing(LW_CAPSULE, 0.1, 0.8), 16);
    check_sweeps(random_thing(LW_PLANE, 0.1, 0.8), 16);
}

Test(sweeps, of_meshes_match_brute_force)
{
    check_sweeps(mesh_thing(torus_mesh(5)), 6);
    check_sweeps(mesh_thing(octahedron_mesh(0.4)), 12);
    check_sweeps(random_thing(LW_MESH, 0.1, 0.6), 6);
}

Test(sweeps, through_several_environments_of_every_kind_match_brute_force)
{
    Room room = random_room(3, 8, LW_CLOUD, 0.5, 0.4);
    Ask ask = ask_swept(random_walks(7, 3, 5, 0.5, 0.15), 7, 3, 5);
    ask.input.batch_env_idx = random_indices(7, 3);
    ask.input.dt = random_dts(7);
    check_room(&room, ask);
}

/* Parallel to faces and axes, through corners and centres, and of no length. */
Test(sweeps, between_lattice_points_match_brute_force)
{
    const Thing things[] = {
        {{.kind = LW_CUBOID, .dims = {1, 1, 0.5f}}},
        {{.kind = LW_SPHERE, .radius = 0.5f}},
        {{.kind = LW_CAPSULE, .radius = 0.25f, .base = {0, 0, -0.25f}, .tip = {0, 0, 0.25f}}},
        {{.kind = LW_CYLINDER, .radius = 0.5f, .height = 1}},
        {{.kind = LW_PLANE}},
        mesh_thing(cube_mesh(0.5)),
    };
    enum { MOVES = 200 };
    float(*ends)[2][4] = test_memory(sizeof(float[MOVES][2][4]));
    for (int i = 0; i < MOVES; i++)
        for (int axis = 0; axis < 3; axis++) {
            ends[i][0][axis] = 0.25f * (float)(random_below(7) - 3);
            ends[i][1][axis] = random_below(2) ? ends[i][0][axis] : 0.25f * (float)(random_below(7) - 3);
            ends[i][0][3] = ends[i][1][3] = 0.03125f;
        }
    Ask ask = ask_swept(ends[0][0], MOVES, 2, 1);
    ask.sum_gradients = true;
    for (int i = 0; i < LENGTH(things); i++) {
        Room room = room_of(things[i]);
        check_room(&room, ask);
    }
}

Test(sweeps, a_point_never_tunnels_through_a_thin_wall)
{
    Thing sheet = mesh_thing(without(box_mesh((Point){-1, -1, -1}, (Point){1, 1, 0}), 0, 10)), scan = sheet;
    scan.def.flags = LW_OBSTACLE_NOT_SOLID;
    const Thing walls[] = {{{.kind = LW_CUBOID, .dims = {2, 2, 1e-4f}}},
                           {{.kind = LW_CYLINDER, .radius = 1, .height = 1e-4f}},
                           mesh_thing(box_mesh((Point){-1, -1, -5e-5}, (Point){1, 1, 5e-5})),
                           sheet,
                           scan};
    enum { MOVES = 100 };
    float *spheres = random_spheres(2 * MOVES, 0.6);
    for (int i = 0; i < 2 * MOVES; i++) {
        spheres[4 * i + 1] = i < MOVES ? spheres[4 * i] : spheres[4 * i + 1]; /* over the triangles' shared edge */
        spheres[4 * i + 2] = (float)random_in(0.01, 3) * (i % 2 ? -1.0f : 1.0f);
        spheres[4 * i + 3] = 0;
    }
    Ask ask = ask_swept(spheres, MOVES, 2, 1);
    ask.query.activation = 0;
    for (int wall = 0; wall < LENGTH(walls); wall++)
        for (Devices on = {0}; next_device(&on);) {
            Room room = room_of(walls[wall]);
            LwWorld *world = room_world(on.device, &room);
            const float *hit = answers_to(world, &ask, ASK_COLLIDE).view[0].value;
            for (int i = 0; i < MOVES; i++)
                cr_assert(hit[2 * i] == 1 && hit[2 * i + 1] == 0, "%s: wall %d, move %d", on.name, wall, i);
            lw_world_release(world);
        }
}

Test(sweeps, the_gradient_is_at_the_earliest_of_equally_near_points)
{
    const Thing slabs[] = {{{.kind = LW_CUBOID, .dims = {1, 1, 1}}}, mesh_thing(cube_mesh(0.5))};
    const float spheres[] = {-1, 0.125f, 1, 0.25f, 1, 0.125f, 1, 0.25f};
    Ask ask = ask_swept(spheres, 1, 2, 1);
    for (int i = 0; i < LENGTH(slabs); i++)
        for (Devices on = {0}; next_device(&on);) {
            Room room = room_of(slabs[i]);
            LwWorld *world = room_world(on.device, &room);
            LwOutput out = answers_to(world, &ask, ASK_DISTANCE).view[0];
            NEAR(out.value[0], 0.25, ACCURACY);
            NEAR(out.gradient[2], 0.75, 1e-3);
            NEAR(out.gradient_next[2], 0.25, 1e-3);
            lw_world_release(world);
        }
}

Test(sweeps, the_gradient_of_a_move_through_a_mesh_leads_out)
{
    Room room = room_of(mesh_thing(cube_mesh(0.5)));
    const float spheres[] = {-2, 0.05f, 0.4f, 0.01f, 1.5f, -0.05f, 0.4f, 0.01f};
    Ask ask = ask_swept(spheres, 1, 2, 1);
    for (Devices on = {0}; next_device(&on);) {
        LwWorld *world = room_world(on.device, &room);
        LwOutput out = answers_to(world, &ask, ASK_DISTANCE).view[0];
        NEAR(out.value[0], -0.11, ACCURACY);
        NEAR(out.gradient[2] + out.gradient_next[2], 1, 1e-3);
        lw_world_release(world);
    }
}
