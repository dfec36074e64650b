/* An MJCF model as a scene: the geoms that no joint moves. If the file also holds the robot that it is read for, the
 * robot's base is no obstacle, and rules allow the pairs of a link and an obstacle that MuJoCo would not test. A base
 * may yet be moved and an obstacle picked up, so where both stand still, that is only if they are in touch. */
#include "io/robot/mjcf.h"
#include "io/scene/scene.h"
#include "world/kinds.h"
#include "world/rule_edits.h"

/* Metres or radians by which rounding may part two poses or sizes that are meant to be the same. */
#define ALIKE 1e-4f
/* Metres: a base that is this near to an obstacle stands on it, or is mounted to it. */
#define IN_TOUCH 0.01f

/* What the scene knows of one of the robot's links. */
typedef struct SceneLink {
    LIST(int32_t) geoms;
    bool has_spheres, has_other_solid; /* a solid that is not one of the scene's geoms */
} SceneLink;

typedef struct MjcfScene {
    SceneReader *reader;
    const LwModel *model; /* may be NULL */
    Mjcf mjcf;
    bool *is_robot;    /* [bodies], set for each child of the world whose whole tree is the robot's */
    int32_t *solid_of; /* [geoms]: one more than the index of the robot's solid of the same name, or 0 */
    SceneLink *links;  /* [the robot's links] */
    RuleList rules;
} MjcfScene;

/* In the root link's frame, with each joint at its reference. */
static Pose rest_pose(const LwModel *model, int32_t link)
{
    Pose pose = POSE_IDENTITY;
    for (size_t steps = 0; link >= 0 && steps < model->links.count; link = model_parent(model, link), steps++)
        EACH_JOINT_OF(joint, model, link)
            pose = joint->stacked ? pose : pose_times(joint->origin, pose);
    return pose;
}

static bool is_same_pose(Pose a, Pose b)
{
    Pose step = pose_times(pose_inverse(a), b);
    return fabs(step.x) + fabs(step.y) + fabs(step.z) + fabs(step.qx) + fabs(step.qy) + fabs(step.qz) < ALIKE;
}

/* A tree of bodies is the robot's if it has joints, and each body is a link of the same name and parent. */
static LwStatus find_robot(MjcfScene *scene, LwError *error)
{
    const MjcfBody *bodies = scene->mjcf.bodies.items;
    const LwModel *model = scene->model;
    for (int32_t i = 1; i < (int32_t)scene->mjcf.bodies.count; i++) {
        int32_t link = model_find_link(model, bodies[i].name), parent = link < 0 ? -1 : model_parent(model, link);
        if (bodies[i].parent)
            scene->is_robot[bodies[i].tree] &=
                parent >= 0 && strcmp(model->links.items[parent].name, bodies[bodies[i].parent].name) == 0;
        else
            scene->is_robot[i] = link >= 0 && bodies[i].holds_joints;
    }
    for (int32_t i = 1; i < (int32_t)scene->mjcf.bodies.count; i++) {
        bool floats = bodies[i].joint_count && scene->mjcf.joints.items[bodies[i].first_joint].type == MJCF_FREE;
        if (scene->is_robot[i] && !floats &&
            !is_same_pose(rest_pose(model, model_find_link(model, bodies[i].name)), bodies[i].in_world))
            return FAIL_AT(bodies[i].element, error,
                           "the robot has this body at another pose; load the robot from this file too");
    }
    return LW_OK;
}

static void match_shapes(MjcfScene *scene)
{
    const LwModel *model = scene->model;
    for (size_t i = 0; i < model->spheres.count; i++)
        scene->links[model->spheres.items[i].link].has_spheres = true;
    for (size_t i = 0; i < model->solids.count; i++) {
        const ModelSolid *solid = model->solids.items + i;
        const MjcfNamed *geom = solid->def.name ? mjcf_find_name(&scene->mjcf.geom_names, solid->def.name) : NULL;
        if (geom && !scene->solid_of[geom->index])
            scene->solid_of[geom->index] = (int32_t)i + 1;
        else
            scene->links[solid->link].has_other_solid = true;
    }
}

static bool is_on_robot(const MjcfScene *scene, const MjcfGeom *geom)
{
    const MjcfBody *body = scene->mjcf.bodies.items + geom->body;
    return scene->is_robot[body->tree] && (body->moves || !mjcf_is_ground(geom));
}

static bool is_same_shape(const LwObstacleDef *a, const LwObstacleDef *b)
{
    const Float3 axes[3] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
    Aabb first = obstacle_bounds(a, axes), second = obstacle_bounds(b, axes);
    return a->kind == b->kind && is_same_pose(pose_from_floats(a->pose), pose_from_floats(b->pose)) &&
           float3_length(float3_sub(first.low, second.low)) + float3_length(float3_sub(first.high, second.high)) <
               ALIKE;
}

/* Sorts the robot's geoms by link. A robot that was fitted has spheres in their place. */
static LwStatus list_robot_geoms(MjcfScene *scene, LwError *error)
{
    const char *lacking = NULL;
    for (int32_t i = 0; i < (int32_t)scene->mjcf.geoms.count; i++) {
        const MjcfGeom *geom = scene->mjcf.geoms.items + i;
        if (!mjcf_can_collide(geom) || !is_on_robot(scene, geom))
            continue;
        int32_t solid = scene->solid_of[i] - 1;
        int32_t link = solid >= 0 ? scene->model->solids.items[solid].link
                                  : model_find_link(scene->model, scene->mjcf.bodies.items[geom->body].name);
        bool has_it = scene->links[link].has_spheres;
        if (solid >= 0) { /* names that were made up, such as geom_0, may match by chance */
            LwObstacleDef shape;
            Pose pose;
            TRY(mjcf_geom_shape(geom, &shape, &pose, error));
            pose_to_floats(pose, shape.pose);
            has_it = is_same_shape(&scene->model->solids.items[solid].def, &shape);
        }
        lacking = lacking || has_it ? lacking : geom->name;
        if (!LIST_PUSH(&scene->links[link].geoms, i))
            return FAIL_MEMORY(error);
    }
    if (lacking)
        warn(&scene->reader->load,
             "the robot lacks geoms that this file gives its bodies, such as \"%s\"; load the robot from this file too",
             lacking);
    return LW_OK;
}

/* With its pose in the world, at rest. */
static LwStatus shape_in_world(const MjcfScene *scene, int32_t index, LwObstacleDef *shape, LwError *error)
{
    const MjcfGeom *geom = scene->mjcf.geoms.items + index;
    Pose pose;
    TRY(mjcf_geom_shape(geom, shape, &pose, error));
    pose_to_floats(pose_times(scene->mjcf.bodies.items[geom->body].in_world, pose), shape->pose);
    return LW_OK;
}

/* By their bounding boxes along the obstacle's axes. */
static bool are_in_touch(LwObstacleDef shape, LwObstacleDef obstacle)
{
    const Float3 axes[3] = {{1.0f, 0.0f, 0.0f}, {0.0f, 1.0f, 0.0f}, {0.0f, 0.0f, 1.0f}};
    pose_to_floats(pose_times(pose_inverse(pose_from_floats(obstacle.pose)), pose_from_floats(shape.pose)), shape.pose);
    pose_to_floats(POSE_IDENTITY, obstacle.pose);
    Aabb own = obstacle_bounds(&shape, axes), other = obstacle_bounds(&obstacle, axes);
    if (obstacle.kind == LW_PLANE)
        return own.low.z < IN_TOUCH;
    return fmaxf(float3_largest(float3_sub(own.low, other.high)), float3_largest(float3_sub(other.low, own.high))) <
           IN_TOUCH;
}

static LwStatus may_touch(const MjcfScene *scene, const SceneLink *link, int32_t geom, const LwObstacleDef *obstacle,
                          bool *allowed, LwError *error)
{
    const Mjcf *mjcf = &scene->mjcf;
    const bool moves = link->geoms.count && mjcf->bodies.items[mjcf->geoms.items[*link->geoms.items].body].moves;
    *allowed = moves && !link->has_other_solid;
    for (size_t i = 0; !moves && !*allowed && i < link->geoms.count; i++) {
        LwObstacleDef shape;
        TRY(shape_in_world(scene, link->geoms.items[i], &shape, error));
        *allowed = are_in_touch(shape, *obstacle);
    }
    for (size_t i = 0; *allowed && i < link->geoms.count; i++)
        *allowed = !mjcf_tests_geoms(mjcf, link->geoms.items[i], geom);
    return LW_OK;
}

/* The geom is the environment's last obstacle. */
static LwStatus allow_untested_links(MjcfScene *scene, int32_t geom, const LwObstacleDef *shape, LwError *error)
{
    const Env *env = scene_last_env(scene->reader);
    const Obstacle *obstacle = env->obstacles.items + env->obstacles.count - 1;
    for (size_t link = 0; link < scene->model->links.count; link++) {
        bool allowed;
        TRY(may_touch(scene, scene->links + link, geom, shape, &allowed, error));
        if (!allowed)
            continue;
        Rule rule = {.a = {scene->model->links.items[link].name, -1},
                     .b = {NULL, obstacle->slot, obstacle->identity},
                     .verdict = LW_RULE_ALLOW,
                     .changes = CHANGES_VERDICT};
        TRY(mjcf_count_steps(&scene->mjcf.pool, scene->mjcf.geoms.items[geom].attributes.element, 1, error));
        if (!LIST_PUSH(&scene->rules, rule))
            return FAIL_MEMORY(error);
    }
    return LW_OK;
}

/* A robot from the same file has the scenery among its own solids, on links that nothing moves. The world takes over
 * such a solid. `shape` has its pose in the world. */
static LwStatus take_from_robot(MjcfScene *scene, int32_t geom, const LwObstacleDef *shape, LwError *error)
{
    const LwModel *model = scene->model;
    int32_t index = scene->solid_of[geom] - 1;
    if (index < 0)
        return LW_OK;
    const ModelSolid *solid = model->solids.items + index;
    LwObstacleDef own = solid->def;
    pose_to_floats(pose_times(rest_pose(model, solid->link), pose_from_floats(own.pose)), own.pose);
    bool is_same = model_parent(model, model_rigid_root(model, solid->link)) < 0 && is_same_shape(&own, shape);
    return !is_same || LIST_PUSH(&scene->reader->robot.scenery, index) ? LW_OK : FAIL_MEMORY(error);
}

static LwStatus add_obstacle(MjcfScene *scene, int32_t index, Known *warned, LwError *error)
{
    const MjcfGeom *geom = scene->mjcf.geoms.items + index;
    LwObstacleDef shape;
    TRY(shape_in_world(scene, index, &shape, error));
    TRY(mjcf_at(scene_append(scene->reader, &shape, warned, error), geom->attributes.element, error));
    if (!scene->model)
        return LW_OK;
    TRY(take_from_robot(scene, index, &shape, error));
    return allow_untested_links(scene, index, &shape, error);
}

static LwStatus add_obstacles(MjcfScene *scene, LwError *error)
{
    const char *moving = NULL;
    size_t left_out = 0;
    Known warned = {0}; /* one warning of a mesh's size serves for all */
    for (int32_t i = 0; i < (int32_t)scene->mjcf.geoms.count; i++) {
        const MjcfGeom *geom = scene->mjcf.geoms.items + i;
        const MjcfBody *body = scene->mjcf.bodies.items + geom->body;
        if (!mjcf_can_collide(geom) || is_on_robot(scene, geom))
            continue;
        if (body->moves)
            moving = left_out++ ? moving : body->name;
        else
            TRY(add_obstacle(scene, i, &warned, error));
    }
    if (left_out)
        warn(
            &scene->reader->load,
            "%zu geom%s on bodies that have joints, such as \"%s\", %s left out of the scene; to check them, load this "
            "file as the robot too, and read the scene with that model",
            left_out, left_out == 1 ? "" : "s", moving, left_out == 1 ? "is" : "are");
    return LW_OK;
}

static LwStatus read_compiled(MjcfScene *scene, LwError *error)
{
    scene->is_robot = NEW_ARRAY(bool, scene->mjcf.bodies.count);
    scene->solid_of = NEW_ARRAY(int32_t, scene->mjcf.geoms.count);
    scene->links = NEW_ARRAY(SceneLink, scene->model ? scene->model->links.count : 0);
    if (!scene->is_robot || !scene->solid_of || !scene->links)
        return FAIL_MEMORY(error);
    if (scene->model) {
        TRY(find_robot(scene, error));
        match_shapes(scene);
        TRY(list_robot_geoms(scene, error));
    }
    TRY(add_obstacles(scene, error));
    Env *env = scene_last_env(scene->reader);
    RuleSet *rules = NULL;
    if (!rule_set_change(env->rules, env, scene->rules.items, scene->rules.count, &rules))
        return FAIL_MEMORY(error);
    rule_set_release(env_swap_rules(env, rules));
    return LW_OK;
}

LwStatus scene_read_mjcf(SceneReader *reader, const char *text, LwError *error)
{
    MjcfScene scene = {reader, reader->robot.model};
    LwStatus status = mjcf_compile(&reader->load, text, &scene.mjcf, error);
    if (status == LW_OK)
        status = read_compiled(&scene, error);
    for (size_t link = 0; scene.model && scene.links && link < scene.model->links.count; link++)
        free(scene.links[link].geoms.items);
    free(scene.links);
    free(scene.is_robot);
    free(scene.solid_of);
    free(scene.rules.items);
    mjcf_free(&scene.mjcf);
    return status;
}
