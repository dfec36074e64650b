#include "tree.h"

static const char *const link_names[] = {"world", "torso", "arm", "hand", "finger", "hip", "foot", "toe"};
static const int number_counts[] = {0, 1, 1, 1, 3, 7, 4}, velocity_counts[] = {0, 1, 1, 1, 3, 6, 3};

static void add_link(Tree *tree, int parent)
{
    TreeLink *link = tree->links + tree->link_count++;
    link->parent = parent;
    random_pose(link->pose, 0.1);
    link->pose[2] += 0.25f;
    random_point(link->sphere, 0.15);
    link->sphere[3] = (float)random_in(0.02, 0.05);
}

static TreeJoint *add_joint(Tree *tree, const char *name, LwJointType type)
{
    TreeJoint *joint = tree->joints + tree->joint_count++;
    *joint = (TreeJoint){{sizeof(LwJointDef), name, link_names[tree->link_count - 1], .type = type},
                         tree->link_count - 1,
                         tree->number_count,
                         tree->velocity_count};
    random_point(joint->def.axis, 1);
    random_point(joint->def.anchor, 0.1);
    if (type == LW_JOINT_REVOLUTE || type == LW_JOINT_PRISMATIC) {
        joint->def.reference = (float)random_in(-0.2, 0.2);
        joint->def.lower = -(joint->def.upper = 10);
    }
    tree->number_count += number_counts[type];
    tree->velocity_count += velocity_counts[type];
    return joint;
}

Tree *random_tree(LwQuaternionOrder order, LwDerivatives derivatives)
{
    Tree *tree = ARRAY(Tree, 1);
    *tree = (Tree){.order = order, .derivatives = derivatives};
    add_link(tree, -1);
    add_link(tree, 0);
    add_joint(tree, "base", LW_JOINT_FLOATING);
    add_link(tree, 1);
    add_joint(tree, "shoulder", LW_JOINT_BALL);
    add_link(tree, 2);
    add_joint(tree, "reach", LW_JOINT_PRISMATIC);
    const TreeJoint *wrist = add_joint(tree, "wrist", LW_JOINT_REVOLUTE);
    add_link(tree, 3);
    TreeJoint *follower = add_joint(tree, "knuckle", LW_JOINT_REVOLUTE);
    follower->def.mimic = "wrist";
    follower->def.multiplier = -1.5f;
    follower->def.offset = 0.2f;
    follower->number = wrist->number;
    follower->velocity = wrist->velocity;
    tree->number_count--;
    tree->velocity_count--;
    add_link(tree, 1);
    memcpy(add_joint(tree, "sled", LW_JOINT_PLANAR)->def.axis, (float[]){0, 1, 0}, sizeof(float[3]));
    add_link(tree, 5);
    add_joint(tree, "knee", LW_JOINT_CONTINUOUS);
    add_joint(tree, "ankle", LW_JOINT_BALL);
    return tree;
}

LwModel *tree_model(const Tree *tree)
{
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_set_conventions(model, tree->order, tree->derivatives, &last_error));
    for (int i = 0; i < tree->link_count; i++) {
        const TreeLink *link = tree->links + i;
        LwLinkDef def = {sizeof def, link_names[i], i ? link_names[link->parent] : NULL, .sphere_count = 1,
                         .spheres = link->sphere};
        memcpy(def.pose, link->pose, sizeof def.pose);
        OK(lw_model_add_link(model, &def, &last_error));
    }
    for (int i = 0; i < tree->joint_count; i++)
        OK(lw_model_add_joint(model, &tree->joints[i].def, &last_error));
    return model;
}

/* Where the joint's quaternion starts in a configuration, or -1. */
static int quaternion_of(const TreeJoint *joint)
{
    return joint->def.type == LW_JOINT_BALL       ? joint->number
           : joint->def.type == LW_JOINT_FLOATING ? joint->number + 3
                                                  : -1;
}

float *random_tree_configs(const Tree *tree, int count)
{
    float *configs = ARRAY(float, count * tree->number_count);
    for (float *row = configs; row < configs + count * tree->number_count; row += tree->number_count) {
        for (int i = 0; i < tree->number_count; i++)
            row[i] = (float)random_in(-0.3, 0.3);
        for (const TreeJoint *joint = tree->joints; joint < tree->joints + tree->joint_count; joint++) {
            if (joint->def.type == LW_JOINT_CONTINUOUS || joint->def.type == LW_JOINT_PLANAR)
                row[joint->number + number_counts[joint->def.type] - 1] *= 10;
            for (int i = 0; quaternion_of(joint) >= 0 && i < 4; i++)
                row[quaternion_of(joint) + i] = (float)(random_in(0.1, 1.5) * (random_below(2) ? 1 : -1));
        }
    }
    return configs;
}

int tree_derivative_count(const Tree *tree)
{
    return tree->derivatives == LW_BY_NUMBERS ? tree->number_count : tree->velocity_count;
}

Config config_at(const Tree *tree, const float *numbers)
{
    Config config = {0};
    for (int i = 0; i < tree->number_count; i++)
        config.q[i] = numbers[i];
    return config;
}

static Motion read_rotation(const Tree *tree, const double *q)
{
    const double *v = tree->order == LW_QUATERNION_XYZW ? q : q + 1;
    double w = tree->order == LW_QUATERNION_XYZW ? q[3] : q[0], length = hypot(w, norm((Point){v[0], v[1], v[2]}));
    return (Motion){{0, 0, 0}, w / length, times((Point){v[0], v[1], v[2]}, 1 / length)};
}

static void write_rotation(const Tree *tree, Motion rotation, double *q)
{
    bool w_last = tree->order == LW_QUATERNION_XYZW;
    memcpy(w_last ? q : q + 1, &rotation.v, sizeof rotation.v);
    q[w_last ? 3 : 0] = rotation.w;
}

static Motion turn_about(Point axis, double angle)
{
    return (Motion){{0, 0, 0}, cos(angle / 2), times(axis, sin(angle / 2) / norm(axis))};
}

static Point unit_axis(int index)
{
    return (Point){index == 0, index == 1, index == 2};
}

Config config_stepped(const Tree *tree, Config config, int column, double step)
{
    if (tree->derivatives == LW_BY_NUMBERS) {
        config.q[column] += step;
        return config;
    }
    const TreeJoint *joint = tree->joints;
    while (joint->def.mimic || column >= joint->velocity + velocity_counts[joint->def.type])
        joint++;
    int own = column - joint->velocity, first_turn = velocity_counts[joint->def.type] - 3, at = quaternion_of(joint);
    bool with_link = tree->derivatives == LW_BY_PINOCCHIO_VELOCITIES;
    double *q = config.q + joint->number;
    if (at >= 0 && own >= first_turn) {
        write_rotation(tree, chained(read_rotation(tree, config.q + at), turn_about(unit_axis(own - first_turn), step)),
                       config.q + at);
    } else if (with_link && (at >= 0 || (joint->def.type == LW_JOINT_PLANAR && own < 2))) {
        Point move =
            turned(at >= 0 ? read_rotation(tree, config.q + at) : turn_about(unit_axis(2), q[2]), unit_axis(own));
        q[0] += step * move.x, q[1] += step * move.y, q[2] += step * move.z;
    } else {
        q[own] += step;
    }
    return config;
}

Config config_between(const Tree *tree, Config start, Config end, double time)
{
    Config config = start;
    for (int i = 0; i < tree->number_count; i++)
        config.q[i] += time * (end.q[i] - start.q[i]);
    for (const TreeJoint *joint = tree->joints; joint < tree->joints + tree->joint_count; joint++) {
        int at = quaternion_of(joint);
        if (at < 0)
            continue;
        Motion from = read_rotation(tree, start.q + at),
               whole = chained(inverse(from), read_rotation(tree, end.q + at));
        double angle = 2 * atan(norm(whole.v) / whole.w); /* within half a turn, whatever the signs */
        write_rotation(tree, angle == 0 ? from : chained(from, turn_about(whole.v, time * angle)), config.q + at);
    }
    return config;
}

static Motion joint_motion(const Tree *tree, const TreeJoint *joint, const Config *config)
{
    const LwJointDef *def = &joint->def;
    const double *q = config->q + joint->number;
    double value = (def->mimic ? def->multiplier * q[0] + def->offset : q[0]) - def->reference;
    Point axis = point_at(def->axis), anchor = point_at(def->anchor);
    if (def->type == LW_JOINT_PRISMATIC)
        return (Motion){times(axis, value / norm(axis)), 1};
    Motion motion = quaternion_of(joint) >= 0 ? read_rotation(tree, config->q + quaternion_of(joint))
                                              : turn_about(axis, def->type == LW_JOINT_PLANAR ? q[2] : value);
    Point shift = def->type == LW_JOINT_FLOATING ? (Point){q[0], q[1], q[2]}
                  : def->type == LW_JOINT_PLANAR ? (Point){q[1], 0, q[0]} /* its axis is y, so it moves along z and x */
                                                 : (Point){0, 0, 0};
    motion.shift = plus(shift, minus(anchor, turned(motion, anchor)));
    return motion;
}

Motion exact_link(const Tree *tree, const Config *config, int link)
{
    if (!link)
        return (Motion){.w = 1};
    Motion motion = chained(exact_link(tree, config, tree->links[link].parent), motion_at(tree->links[link].pose));
    for (const TreeJoint *joint = tree->joints; joint < tree->joints + tree->joint_count; joint++)
        if (joint->link == link)
            motion = chained(motion, joint_motion(tree, joint, config));
    return motion;
}

Point exact_centre(const Tree *tree, const Config *config, int link)
{
    return moved(exact_link(tree, config, link), point_at(tree->links[link].sphere));
}

double exact_self_distance(const Tree *tree, const Config *config)
{
    Point centres[MOST_TREE_JOINTS];
    double least = INFINITY;
    for (int a = 0; a < tree->link_count; a++) {
        centres[a] = exact_centre(tree, config, a);
        for (int b = 0; b < a; b++)
            if (tree->links[a].parent != b)
                least = fmin(least,
                             norm(minus(centres[a], centres[b])) - tree->links[a].sphere[3] - tree->links[b].sphere[3]);
    }
    return least;
}

LwRobot *robot_of(LwDevice *device, LwModel *model)
{
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    cr_assert(robot, "%s", last_error.message);
    lw_model_release(model);
    return robot;
}

LwWorld *world_of_spheres(LwDevice *device, const float *spheres, int count)
{
    LwWorld *world = lw_world_create(device, NULL, &last_error);
    for (const float *at = spheres; at < spheres + 4 * count; at += 4)
        cr_assert(
            lw_obstacle_add(world, 0,
                            LW_DEF(LwObstacleDef, .kind = LW_SPHERE, .pose = {at[0], at[1], at[2]}, .radius = at[3]),
                            &last_error) >= 0,
            "%s", last_error.message);
    OK(lw_world_commit(world, &last_error));
    return world;
}

LwRobotBuffer *buffer_of(LwRobot *robot, LwRobotBufferDef def, uint64_t want)
{
    def.size = sizeof def;
    def.out_buffer = LW_DEF(LwRobotOutput, .want = want);
    LwRobotBuffer *buffer = lw_robot_buffer_create(robot, &def, &last_error);
    cr_assert(buffer, "%s", last_error.message);
    return buffer;
}
