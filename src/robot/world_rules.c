/* The edits of a world that need a robot: rules whose names it checks, and taking hold of objects and letting go. */
#include "base/def.h"
#include "robot/robot.h"
#include "world/kinds.h"
#include "world/rule_edits.h"

LwStatus lw_world_set_rule(LwWorld *world, const LwRuleDef *given, LwError *error)
{
    LwRuleDef def;
    if (!world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwRuleDef, &def, given, error));
    return world_set_rule(world, def, lw_robot_info(def.robot), error);
}

typedef struct Grasp {
    LwWorld *world;
    LwGraspDef def; /* without a link to let go */
    EnvChoice choice;
    LwRobotBuffer *placed; /* its link_poses have a row for each chosen environment */
} Grasp;

static LwStatus check_links(const LwGraspDef *def, bool attaches, LwError *error)
{
    if (attaches ? !def->link : def->link || def->touch_link_count)
        return FAIL_ARGUMENT(error, "lw_world_attach needs a link, and lw_world_detach takes no link or touch links");
    if (def->touch_link_count < 0 || def->touch_link_count > MOST_LINKS || (def->touch_link_count && !def->touch_links))
        return FAIL_ARGUMENT(error, "touch_links must hold touch_link_count names, at most %d", MOST_LINKS);
    for (int64_t i = -1; attaches && i < def->touch_link_count; i++) {
        const char *name = i < 0 ? def->link : def->touch_links[i];
        int32_t link;
        TRY(robot_info_need_link(&def->robot->info, name ? name : "(NULL)", &link, error));
    }
    return LW_OK;
}

static LwStatus read_grasp(Grasp *grasp, const LwGraspDef *given, bool attaches, LwError *error)
{
    LwGraspDef *def = &grasp->def;
    if (!grasp->world)
        return fail_missing(error, "the world");
    TRY(DEF_READ(LwGraspDef, def, given, error));
    if (!def->robot || !def->name || (!def->configs && def->robot->info.joint_count))
        return fail_missing(error, !def->robot ? "the robot" : !def->name ? "the object's name" : "the configuration");
    TRY(check_links(def, attaches, error));
    TRY(world_choose_envs(grasp->world, def->envs, def->env_count, &grasp->choice, error));
    def->config_count += def->config_count == 0;
    if (def->config_count != 1 && def->config_count != (int64_t)grasp->choice.count)
        return FAIL_ARGUMENT(error, "there are %lld configurations for %zu environments; give one, or one for each",
                             (long long)def->config_count, grasp->choice.count);
    return world_need_obstacle(grasp->world, grasp->choice, def->name, error);
}

static LwStatus run_kinematics(Grasp *grasp, float *configs, int32_t *envs, LwError *error)
{
    const LwGraspDef *def = &grasp->def;
    size_t joints = (size_t)def->robot->info.joint_count;
    for (size_t row = 0; row < grasp->choice.count; row++) {
        envs[row] = index_at(grasp->choice.listed, (int32_t)row);
        for (size_t joint = 0; joint < joints; joint++)
            configs[row * joints + joint] = def->configs[(def->config_count > 1 ? row : 0) * joints + joint];
    }
    LwError unread = {LW_OK}, *filled = error ? error : &unread;
    grasp->placed = lw_robot_buffer_create(def->robot,
                                           LW_DEF(LwRobotBufferDef, .configs = configs,
                                                  .batch = (int64_t)grasp->choice.count, .batch_env_idx = envs,
                                                  .base_poses = def->base_poses, .base_count = def->base_count,
                                                  .out_buffer = LW_DEF(LwRobotOutput, .want = LW_WANT_LINK_POSES)),
                                           filled);
    return grasp->placed ? lw_robot_kinematics(grasp->placed, NULL, error) : filled->status;
}

static LwStatus place_robot(Grasp *grasp, LwError *error)
{
    float *configs = NEW_ARRAY(float, (grasp->choice.count * (size_t)grasp->def.robot->info.joint_count));
    int32_t *envs = NEW_ARRAY(int32_t, grasp->choice.count);
    LwStatus status = configs && envs ? run_kinematics(grasp, configs, envs, error) : FAIL_MEMORY(error);
    free(configs);
    free(envs);
    return status;
}

/* A NULL link stands for the world's own frame. */
static LwStatus frame_of_link(const Grasp *grasp, size_t row, const char *name, Pose *frame, LwError *error)
{
    *frame = POSE_IDENTITY;
    if (!name)
        return LW_OK;
    const LwRobotInfo *robot = &grasp->def.robot->info;
    int32_t link;
    TRY(robot_info_need_link(robot, name, &link, error));
    const float *pose =
        lw_robot_buffer_output(grasp->placed)->link_poses + 7 * (row * (size_t)robot->link_count + link);
    if (check_pose(pose, NULL) != LW_OK)
        return FAIL_ARGUMENT(error,
                             "the configuration or the base pose is not finite, or has a quaternion of no length");
    *frame = pose_from_floats(pose);
    return LW_OK;
}

/* Gives the obstacle to the grasp's link, or to the world, without moving it. */
static LwStatus hand_over(const Grasp *grasp, size_t row, int32_t env, int32_t slot, LwError *error)
{
    LwObstacleDef obstacle = {.size = sizeof obstacle};
    Pose world_from_old, world_from_new;
    TRY(lw_obstacle_get(grasp->world, env, slot, &obstacle, error));
    TRY(check_pose(obstacle.pose, error));
    TRY(frame_of_link(grasp, row, obstacle.link, &world_from_old, error));
    TRY(frame_of_link(grasp, row, grasp->def.link, &world_from_new, error));
    Pose in_world = pose_times(world_from_old, pose_from_floats(obstacle.pose));
    pose_to_floats(pose_times(pose_inverse(world_from_new), in_world), obstacle.pose);
    obstacle.link = grasp->def.link;
    obstacle.touch_links = grasp->def.touch_links;
    obstacle.touch_link_count = (int32_t)grasp->def.touch_link_count;
    return lw_obstacle_set(grasp->world, env, slot, &obstacle, error);
}

static LwStatus hand_over_all(const Grasp *grasp, LwError *error)
{
    const char *name = grasp->def.name;
    bool any = false;
    for (size_t row = 0; row < grasp->choice.count; row++) {
        int32_t index = index_at(grasp->choice.listed, (int32_t)row);
        const Env *env = grasp->world->envs.items + index;
        for (ptrdiff_t part = -1; (part = env_next_named(env, name, part)) >= 0;) {
            bool changes = grasp->def.link || env->obstacles.items[part].hold;
            if (!changes && grasp->choice.listed)
                return FAIL_ARGUMENT(error, "environment %d: \"%.100s\" is not held", index, name);
            if (changes)
                TRY(hand_over(grasp, row, index, env->obstacles.items[part].slot, error));
            any |= changes;
        }
    }
    return any ? LW_OK : FAIL_ARGUMENT(error, "\"%.100s\" is not held in any environment", name);
}

static LwStatus attach_or_detach(LwWorld *world, const LwGraspDef *given, bool attaches, LwError *error)
{
    Grasp grasp = {world};
    TRY(read_grasp(&grasp, given, attaches, error));
    /* The caller's name may be lent by the very obstacle that is about to be replaced. */
    char *name = text_copy(grasp.def.name);
    grasp.def.name = name;
    LwStatus status = name ? place_robot(&grasp, error) : FAIL_MEMORY(error);
    if (status == LW_OK && (status = lw_world_begin_edits(world, error)) == LW_OK)
        status = world_end_call(world, hand_over_all(&grasp, error));
    lw_robot_buffer_release(grasp.placed);
    free(name);
    return status;
}

LwStatus lw_world_attach(LwWorld *world, const LwGraspDef *def, LwError *error)
{
    return attach_or_detach(world, def, true, error);
}

LwStatus lw_world_detach(LwWorld *world, const LwGraspDef *def, LwError *error)
{
    return attach_or_detach(world, def, false, error);
}
