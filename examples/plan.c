/* RRT-Connect with shortcutting. Every edge of its paths is certified, so they are free all along, not only at samples.
 * Run it from the repository's root: it moves the arm of data/ between four places around a shelf. */
#include <leeway/leeway.h>

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_JOINTS = 16, MOST_NODES = 1 << 15, RANDOM_SHORTCUTS = 8 };
#define STEP 1.0f       /* radians that a tree grows at a time */
#define TOLERANCE 1e-4f /* metres; the start and the goal must be farther than this from a collision */

typedef struct Config {
    float q[MOST_JOINTS]; /* zero beyond the robot's joints */
} Config;

/* Stored joint by joint, so that the search for the nearest node is a loop that compilers vectorise. */
typedef struct Tree {
    float q[MOST_JOINTS][MOST_NODES + 16]; /* the padding keeps the rows in different cache sets */
    int parent[MOST_NODES], count;
} Tree;

typedef struct Planner {
    const LwWorld *world;
    const LwRobotInfo *robot;
    LwValidator *validator;
    int32_t env;
    uint64_t random;
    void (*on_edge)(void *context, const Config *from,
                    const Config *to); /* if set, is shown every edge that is asked for */
    void *context;
    Tree trees[2]; /* from the start and from the goal */
    float gaps[MOST_NODES];
    Config path[2 * MOST_NODES + RANDOM_SHORTCUTS];
    int path_count;
} Planner;

/* Returns NULL on failure. The robot may have up to MOST_JOINTS joints. */
static Planner *planner_create(const LwWorld *world, LwRobot *robot, LwError *error)
{
    Planner *planner = robot && lw_robot_info(robot)->joint_count <= MOST_JOINTS ? calloc(1, sizeof *planner) : NULL;
    if (!planner)
        return NULL;
    planner->world = world;
    planner->robot = lw_robot_info(robot);
    planner->validator = lw_validator_create(robot, LW_DEF(LwRobotQueryDef, .tolerance = TOLERANCE), NULL, error);
    if (planner->validator)
        return planner;
    free(planner);
    return NULL;
}

static void planner_release(Planner *planner)
{
    if (planner)
        lw_validator_release(planner->validator);
    free(planner);
}

static bool edge_is_free(Planner *planner, const Config *from, const Config *to)
{
    if (planner->on_edge)
        planner->on_edge(planner->context, from, to);
    return lw_edge_is_free(planner->world, planner->validator, planner->env, from->q, to->q, NULL);
}

/* From 0 up to 1. */
static float random_share(Planner *planner)
{
    planner->random = planner->random * 6364136223846793005u + 1442695040888963407u;
    return (float)(planner->random >> 40) / (1 << 24);
}

/* A continuous joint, whose limits are infinite, gets a turn each way. */
static Config random_config(Planner *planner)
{
    Config config = {{0}};
    const float *limits = planner->robot->limits;
    for (int joint = 0; joint < planner->robot->joint_count; joint++, limits += 2) {
        float lower = isinf(limits[0]) ? -6.28f : limits[0], upper = isinf(limits[1]) ? 6.28f : limits[1];
        config.q[joint] = lower + random_share(planner) * (upper - lower);
    }
    return config;
}

static Config between(const Config *from, const Config *to, float share)
{
    Config config;
    for (int joint = 0; joint < MOST_JOINTS; joint++)
        config.q[joint] = from->q[joint] + share * (to->q[joint] - from->q[joint]);
    return config;
}

static float distance(const Config *a, const Config *b)
{
    float squared = 0.0f;
    for (int joint = 0; joint < MOST_JOINTS; joint++)
        squared += (a->q[joint] - b->q[joint]) * (a->q[joint] - b->q[joint]);
    return sqrtf(squared);
}

static Config node_config(const Planner *planner, const Tree *tree, int node)
{
    Config config = {{0}};
    for (int joint = 0; joint < planner->robot->joint_count; joint++)
        config.q[joint] = tree->q[joint][node];
    return config;
}

static int add_node(const Planner *planner, Tree *tree, const Config *config, int parent)
{
    for (int joint = 0; joint < planner->robot->joint_count; joint++)
        tree->q[joint][tree->count] = config->q[joint];
    tree->parent[tree->count] = parent;
    return tree->count++;
}

static int nearest_node(Planner *planner, const Tree *tree, const Config *target)
{
    float *restrict gaps = planner->gaps;
    memset(gaps, 0, (size_t)tree->count * sizeof *gaps);
    for (int joint = 0; joint < planner->robot->joint_count; joint++)
        for (int node = 0; node < tree->count; node++)
            gaps[node] += (tree->q[joint][node] - target->q[joint]) * (tree->q[joint][node] - target->q[joint]);
    int nearest = 0;
    float least = gaps[0];
    for (int node = 1; node < tree->count; node++)
        if (gaps[node] < least)
            least = gaps[nearest = node];
    return nearest;
}

typedef enum Growth { BLOCKED, ADVANCED, REACHED } Growth;

/* One step from *node toward the target. Unless it is blocked, *node becomes the new node. */
static Growth grow(Planner *planner, Tree *tree, int *node, const Config *target)
{
    Config from = node_config(planner, tree, *node);
    float length = distance(&from, target);
    Config to = length > STEP ? between(&from, target, STEP / length) : *target;
    if (tree->count == MOST_NODES || !edge_is_free(planner, &from, &to))
        return BLOCKED;
    *node = add_node(planner, tree, &to, *node);
    return length > STEP ? ADVANCED : REACHED;
}

/* The trees' last nodes are the same configuration. */
static void join_trees(Planner *planner)
{
    const Tree *first = &planner->trees[0], *second = &planner->trees[1];
    planner->path_count = 0;
    for (int node = first->count - 1; node >= 0; node = first->parent[node])
        planner->path_count++;
    for (int node = first->count - 1, place = planner->path_count; node >= 0; node = first->parent[node])
        planner->path[--place] = node_config(planner, first, node);
    for (int node = second->parent[second->count - 1]; node >= 0; node = second->parent[node])
        planner->path[planner->path_count++] = node_config(planner, second, node);
}

/* Fills planner->path, or returns false after `rounds` random samples. */
static bool plan(Planner *planner, const Config *start, const Config *goal, int rounds)
{
    Tree *trees = planner->trees;
    trees[0].count = trees[1].count = 0;
    add_node(planner, &trees[0], start, -1);
    add_node(planner, &trees[1], goal, -1);
    Growth growth = edge_is_free(planner, start, goal) ? REACHED : BLOCKED;
    if (growth == REACHED)
        add_node(planner, &trees[0], goal, 0);
    for (int round = 0; round < rounds && growth != REACHED; round++) {
        /* The smaller tree is the one that is hemmed in, so it explores, and the other tries to connect to it. */
        int smaller = trees[1].count < trees[0].count;
        Tree *explorer = &trees[smaller], *follower = &trees[!smaller];
        Config target = random_config(planner);
        int node = nearest_node(planner, explorer, &target);
        if (grow(planner, explorer, &node, &target) == BLOCKED)
            continue;
        target = node_config(planner, explorer, node);
        node = nearest_node(planner, follower, &target);
        do
            growth = grow(planner, follower, &node, &target);
        while (growth == ADVANCED);
    }
    if (growth == REACHED)
        join_trees(planner);
    return growth == REACHED;
}

/* Goes from each waypoint straight to the last one that it can reach. */
static void drop_waypoints(Planner *planner)
{
    Config *path = planner->path;
    int kept = 1;
    for (int from = 0, to; from < planner->path_count - 1; from = to) {
        for (to = planner->path_count - 1; to > from + 1 && !edge_is_free(planner, &path[from], &path[to]);)
            to--;
        path[kept++] = path[to];
    }
    planner->path_count = kept;
}

/* Cuts corners: joins random places on the two edges that meet at a waypoint. Part of a free edge is free. */
static void shorten(Planner *planner)
{
    Config *path = planner->path;
    drop_waypoints(planner);
    for (int i = 0; i < RANDOM_SHORTCUTS && planner->path_count > 2; i++) {
        int corner = 1 + (int)(random_share(planner) * (float)(planner->path_count - 2));
        Config before = between(&path[corner], &path[corner - 1], random_share(planner));
        Config after = between(&path[corner], &path[corner + 1], random_share(planner));
        if (!edge_is_free(planner, &before, &after))
            continue;
        memmove(&path[corner + 1], &path[corner], (size_t)(planner->path_count++ - corner) * sizeof *path);
        path[corner] = before;
        path[corner + 1] = after;
    }
    drop_waypoints(planner);
}

#ifndef PLAN_WITHOUT_MAIN /* leeway-bench includes this file, to time the planner */
int main(void)
{
    enum { PLACES = 4, ROUNDS = 100000 };
    static const Config places[PLACES] = {{{0.07f, 0.39f, 0, 1.68f, 0, -0.27f, 0, 0.04f}},
                                          {{-0.26f, 0.51f, 0, 1.14f, 0, -0.72f, 0, 0.04f}},
                                          {{-1.03f, 0.55f, 0, 2.09f, 0, -0.41f, 0, 0.04f}},
                                          {{0.37f, 0.42f, 0, 1.01f, 0, -0.1f, 0, 0.04f}}};
    LwError error = {.message = "out of memory"};
    /* A planner asks one question at a time, which is the CPU's strength. */
    LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .threads = 1), &error);
    LwWorld *world = lw_world_load(device, "data/shelf.json", &error);
    LwModel *model = lw_model_create(LW_DEF(LwModelDef, .path = "data/arm.urdf", .srdf = "data/arm.srdf"), &error);
    LwRobot *robot = lw_robot_create(device, model, NULL, &error);
    Planner *planner = world ? planner_create(world, robot, &error) : NULL;
    if (!planner)
        fprintf(stderr, "%s\n", error.message);

    int solved = 0;
    while (planner && solved < PLACES && plan(planner, &places[solved], &places[(solved + 1) % PLACES], ROUNDS)) {
        shorten(planner);
        printf("path %d:\n", solved++);
        for (int i = 0; i < planner->path_count; i++)
            for (int joint = 0; joint < planner->robot->joint_count; joint++)
                printf("%7.3f%s", planner->path[i].q[joint], joint + 1 < planner->robot->joint_count ? "" : "\n");
    }
    printf("solved %d of %d\n", solved, PLACES);
    planner_release(planner);
    lw_robot_release(robot);
    lw_model_release(model);
    lw_world_release(world);
    lw_device_release(device);
    return solved != PLACES;
}
#endif
