/* Solid links in cases whose answers follow from geometry: thin things on a move, and things that are inside others. */
#include "solid_case.h"

/* A blade 1 m long, 2 cm high and 1 mm thick, which lies along x from the joint on. */
static LwModel *blade_model(LwJointType type, LwKind kind)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "base"), &last_error));
    LwLinkDef link = {sizeof link, "blade", "base", .type = type};
    link.axis[2] = type == LW_JOINT_CONTINUOUS;
    OK(lw_model_add_link(model, &link, &last_error));
    TestObstacle mesh = mesh_obstacle(box_mesh((Point){0, -0.0005, -0.01}, (Point){1, 0.0005, 0.01}));
    LwObstacleDef shape = {sizeof shape, .kind = LW_CUBOID, .pose = {0.5f}, .dims = {1, 0.001f, 0.02f}};
    if (kind != LW_CUBOID)
        shape = (LwObstacleDef){sizeof shape, .kind = kind, .mesh = obstacle_mesh(&mesh)};
    OK(lw_model_add_shape(model, "blade", &shape, &last_error));
    lw_mesh_release(shape.mesh);
    return model;
}

/* Batch entry i is in environment i. It takes the model. */
static Run run_of(LwDevice *device, LwModel *model, const TestScene *scene, LwRobotBufferDef input, uint64_t want)
{
    int32_t *envs = ARRAY(int32_t, scene->env_count);
    for (int32_t env = 0; env < scene->env_count; env++)
        envs[env] = env;
    input.size = sizeof input;
    input.batch = scene->env_count;
    input.batch_env_idx = envs;
    input.out_buffer = LW_DEF(LwRobotOutput, .want = want);
    LwRobot *robot = robot_from(device, model);
    Run run = {scene_world(device, scene), lw_robot_buffer_create(robot, &input, &last_error)};
    cr_assert(run.buffer, "%s", last_error.message);
    lw_robot_release(robot);
    run.out = lw_robot_buffer_output(run.buffer);
    return run;
}

/* Something 0.2 mm across, in an environment of its own. */
static void add_speck(TestScene *scene, LwKind kind, Point at)
{
    static const float origin[3];
    TestObstacle speck = kind == LW_MESH    ? mesh_obstacle(cube_mesh(1e-4))
                         : kind == LW_CLOUD ? cloud_obstacle(origin, 1, 1e-4f)
                                            : (TestObstacle){{.kind = LW_SPHERE, .radius = 1e-4f}};
    memcpy(speck.def.pose, (float[]){(float)at.x, (float)at.y, (float)at.z}, sizeof(float[3]));
    speck.env = scene->count;
    add_to_scene(scene, speck);
}

static const LwKind blade_kinds[] = {LW_CUBOID, LW_MESH, LW_CONVEX_HULL},
                    speck_kinds[] = {LW_SPHERE, LW_MESH, LW_CLOUD};

Test(solid_moves, a_thin_blade_is_blocked_by_a_speck_and_passes_one_at_half_a_millimetre)
{
    enum { EDGES = 9 };
    TestScene scene = {0};
    float edges[EDGES][2];
    double angles[EDGES];
    for (int i = 0; i < EDGES; i++) {
        double angle = angles[i] = random_in(0.1, 2.9), reach = i < 3 ? 0.9 : i < 6 ? 1.0007 : 0.9;
        add_speck(&scene, speck_kinds[i % 3], (Point){reach * cos(angle), reach * sin(angle), i < 6 ? 0 : 0.0106});
        edges[i][0] = 0, edges[i][1] = 3;
    }
    for (Devices on = {0}; next_back_end(&on);) {
        for (int kind = 0; kind < LENGTH(blade_kinds); kind++) {
            Run run = run_of(on.device, blade_model(LW_JOINT_CONTINUOUS, blade_kinds[kind]), &scene,
                             (LwRobotBufferDef){.configs = *edges, .flags = LW_ROBOT_EDGES}, LW_WANT_FRACTION);
            OK(lw_robot_edges(run.world, run.buffer, LW_DEF(LwRobotQueryDef, .tolerance = 2e-4f), &last_error));
            for (int i = 0; i < EDGES; i++) {
                cr_assert(run.out->value[i] == (i < 3), "%s: blade %d, speck %d", on.name, kind, i);
                NEAR(3 * run.out->fraction[i], i < 3 ? angles[i] - 0.0008 : 3, 0.0002);
            }
            run_end(run);
        }
    }
}

/* The pose of the blade, and the numbers of its joint, at a share of a random edge. */
typedef struct Move {
    Point shift, axis;
    double angle;
} Move;

static Motion motion_along(Move move, double share)
{
    return (Motion){times(move.shift, share), cos(share * move.angle / 2),
                    times(move.axis, sin(share * move.angle / 2))};
}

static int write_numbers(LwJointType type, Move move, double share, float *numbers)
{
    Motion at = motion_along(move, share);
    const double all[] = {at.shift.x, at.shift.y, type == LW_JOINT_PLANAR ? share * move.angle : at.shift.z,
                          at.w,       at.v.x,     at.v.y,
                          at.v.z};
    int first = type == LW_JOINT_BALL ? 3 : 0, end = type == LW_JOINT_PLANAR ? 3 : 7;
    for (int i = first; i < end; i++)
        numbers[i - first] = (float)all[i];
    return end - first;
}

Test(solid_moves, edges_stay_certified_on_ball_planar_and_floating_joints)
{
    enum { EDGES = 12 };
    const LwJointType types[] = {LW_JOINT_BALL, LW_JOINT_PLANAR, LW_JOINT_FLOATING};
    for (int type = 0; type < LENGTH(types); type++) {
        TestScene scene = {0};
        float edges[EDGES * 2 * 7], *next = edges, axis[3];
        for (int i = 0; i < EDGES; i++) {
            random_point(axis, 1);
            Move move = {{0, 0, 0}, times(point_at(axis), 1 / norm(point_at(axis))), random_in(1, 3)};
            if (types[type] == LW_JOINT_PLANAR)
                move.axis = (Point){0, 0, 1};
            if (types[type] != LW_JOINT_BALL)
                move.shift = times(cross(move.axis, (Point){0.6, 0.8, 0}), random_in(-1, 1));
            /* Its tip meets the even specks. The odd ones are beyond its reach, or beside the planes that it turns in.
             */
            Motion meeting = motion_along(move, random_in(0.1, 0.9));
            Point tip = moved(meeting, (Point){i % 2 ? 1.002 : 0.999, 0, 0});
            if (i % 2 && types[type] != LW_JOINT_BALL)
                tip = plus(tip, times(move.axis, copysign(0.013, move.axis.x)));
            add_speck(&scene, speck_kinds[i % 3], tip);
            for (int end = 0; end < 2; end++)
                next += write_numbers(types[type], move, end, next);
        }
        for (Devices on = {0}; next_back_end(&on);) {
            Run run = run_of(on.device, blade_model(types[type], blade_kinds[type]), &scene,
                             (LwRobotBufferDef){.configs = edges, .flags = LW_ROBOT_EDGES}, 0);
            OK(lw_robot_edges(run.world, run.buffer, NULL, &last_error));
            for (int i = 0; i < EDGES; i++)
                cr_assert(run.out->value[i] == (i % 2 == 0), "%s: joint %d, edge %d", on.name, type, i);
            run_end(run);
        }
    }
}

Test(solid_moves, a_swept_link_meets_what_lies_between_its_steps)
{
    const float steps[2][2][3] = {{{0, -0.3f, 0}, {0, 0.3f, 0}}, {{0, -0.3f, 0}, {0, 0.3f, 0}}};
    TestScene scene = {0};
    add_speck(&scene, LW_SPHERE, (Point){0.7, 0.1, 0.005});
    add_speck(&scene, LW_SPHERE, (Point){0.7, 0.1, 0.012});
    for (Devices on = {0}; next_back_end(&on);) {
        Run run =
            run_of(on.device, blade_model(LW_JOINT_PLANAR, LW_MESH), &scene,
                   (LwRobotBufferDef){.configs = **steps, .horizon = 2, .flags = LW_ROBOT_SWEPT}, LW_WANT_GRADIENT);
        const float *value = run.out->value;
        OK(lw_robot_collide(run.world, run.buffer, NULL, &last_error));
        cr_assert(value[0] == 1 && value[1] == 0 && value[2] == 0 && value[3] == 0, "%s", on.name);
        OK(lw_robot_distance(run.world, run.buffer, NULL, &last_error));
        /* A move is measured from balls that cover the blade, and the last step, which stands still, from the blade. */
        cr_assert(value[0] < 0 && value[2] < 0.002 && value[2] > -0.02);
        NEAR(value[1], 0.2 - 0.0005 - 0.0001, ACCURACY);
        NEAR(run.out->gradient[3 + 1], 1, 1e-4);
        OK(lw_robot_cost(run.world, run.buffer, LW_DEF(LwRobotQueryDef, .activation = 0.01f), &last_error));
        cr_assert(value[0] > value[2] && value[2] > 0 && value[1] == 0);
        run_end(run);
    }
}

Test(solid_moves, what_is_wholly_inside_collides_and_so_does_a_nan)
{
    const float configs[] = {0, 0, 0, 0, NAN};
    TestScene scene = {0};
    for (int i = 0; i < 3; i++)
        add_speck(&scene, speck_kinds[i], (Point){0.4, 0, 0.003});
    add_to_scene(&scene, (TestObstacle){.def.kind = LW_MESH, .mesh = cube_mesh(3), .env = 3});
    scene.env_count++;
    for (Devices on = {0}; next_back_end(&on);) {
        for (int kind = 0; kind < LENGTH(blade_kinds); kind++) {
            Run run = run_of(on.device, blade_model(LW_JOINT_CONTINUOUS, blade_kinds[kind]), &scene,
                             (LwRobotBufferDef){.configs = configs}, 0);
            OK(lw_robot_distance(run.world, run.buffer, NULL, &last_error));
            for (int i = 0; i < LENGTH(configs); i++)
                cr_assert(run.out->value[i] < 0, "%s: blade %d, row %d", on.name, kind, i);
            OK(lw_robot_collide(run.world, run.buffer, NULL, &last_error));
            for (int i = 0; i < LENGTH(configs); i++)
                cr_assert(run.out->value[i] == 1, "%s: blade %d, row %d", on.name, kind, i);
            run_end(run);
        }
    }
}

Test(solid_moves, a_voxel_field_is_read_at_the_lowest_point_of_a_link)
{
    enum { SIDE = 14 };
    const float cell = 0.2f, tilt = 0.3f; /* the tip goes down */
    float *heights = ARRAY(float, SIDE *SIDE *SIDE);
    for (int i = 0; i < SIDE * SIDE * SIDE; i++)
        heights[i] = cell * ((float)(i % SIDE) - 0.5f * (SIDE - 1)) + 0.5f;
    TestScene scene = scene_of(voxel_obstacle(SIDE, SIDE, SIDE, cell, heights));
    const float turn[] = {cosf(tilt / 2), 0, sinf(tilt / 2), 0};
    double lowest = 0.5 - sinf(tilt) - 0.01 * cosf(tilt);
    for (Devices on = {0}; next_back_end(&on);) {
        Run run =
            run_of(on.device, blade_model(LW_JOINT_BALL, LW_MESH), &scene, (LwRobotBufferDef){.configs = turn}, 0);
        OK(lw_robot_distance(run.world, run.buffer, NULL, &last_error));
        cr_assert(in_range(run.out->value[0], (Range){lowest - cell / 4, lowest}, ACCURACY), "%g", run.out->value[0]);
        run_end(run);
    }
}

Test(solid_moves, a_base_two_kilometres_away_keeps_its_precision)
{
    const float base[] = {2048, -1024, 0, 1, 0, 0, 0}, angle = 0.001f;
    TestScene scene = {0};
    add_speck(&scene, LW_MESH, (Point){2048.75, -1024 + 0.0078125, 0});
    for (Devices on = {0}; next_back_end(&on);) {
        Run run = run_of(on.device, blade_model(LW_JOINT_CONTINUOUS, LW_MESH), &scene,
                         (LwRobotBufferDef){.configs = &angle, .base_poses = base, .base_count = 1}, 0);
        OK(lw_robot_distance(run.world, run.buffer, NULL, &last_error));
        NEAR(run.out->value[0], 0.0078125 - 0.75 * angle - 0.0006, ACCURACY);
        run_end(run);
    }
}

static void keep_warning(void *context, const char *message)
{
    char *warnings = context;
    strncat(warnings, message, 1000 - strlen(warnings));
}

Test(solid_moves, links_that_always_overlap_get_a_warning)
{
    const float hub[] = {0, 0, 0, 0.05f}, rim[] = {0.5f, 0, 0, 0.05f};
    LwModel *model = blade_model(LW_JOINT_CONTINUOUS, LW_MESH);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, "mast", "base", .type = LW_JOINT_CONTINUOUS, .axis = {0, 0, 1}),
                         &last_error));
    OK(lw_model_add_shape(model, "mast", LW_DEF(LwObstacleDef, .kind = LW_CYLINDER, .radius = 0.01f, .height = 1),
                          &last_error));
    for (int i = 0; i < 2; i++)
        OK(lw_model_add_link(model,
                             LW_DEF(LwLinkDef, i ? "rim" : "hub", "mast", .type = LW_JOINT_CONTINUOUS,
                                    .axis = {0, 0, 1}, .spheres = i ? rim : hub, .sphere_count = 1),
                             &last_error));
    char warnings[1024] = "";
    LwDevice *cpu = cpu_with_threads(1);
    lw_robot_release(
        lw_robot_create(cpu, model, LW_DEF(LwRobotDef, .warn = keep_warning, .warn_context = warnings), &last_error));
    cr_assert(strstr(warnings, "\"blade\" and \"mast\"") && strstr(warnings, "\"blade\" and \"hub\""), "%s", warnings);
    cr_assert(!strstr(warnings, "\"rim\""), "%s", warnings);
    lw_model_release(model);
    lw_device_release(cpu);
}
