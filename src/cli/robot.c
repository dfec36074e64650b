/* leeway robot */
#include "cli/robot.h"
#include "base/text.h"
#include "cli/batch.h"
#include "cli/robot_model.h"

typedef struct RobotRun {
    Batch batch;
    const RobotOptions *options;
    LoadedRobot loaded;
    LwRobot *robot; /* loaded.robot */
    LwRobotBuffer *checks, *goals;
    bool runs_checks, runs_kinematics, runs_goals; /* as the chosen results need */

    Input goal_poses, goal_idx;
    LwGoals goal_def;
    int32_t goal_link;
    float *goal_floats;
    int32_t *goal_indices;
} RobotRun;

/* The query that gives a result. The checks give the results of the kinematics too. */
enum { FROM_CHECKS, FROM_KINEMATICS, FROM_GOALS, FROM_CONTACTS };

#define OUTPUT(field, source) #field, source, offsetof(LwRobotOutput, field)

static LwStatus choose_results(RobotRun *run, LwError *error)
{
    const RobotOptions *options = run->options;
    const LwRobotInfo *info = lw_robot_info(run->robot);
    const int32_t columns = lw_robot_joints(run->robot)->derivative_count;
    const char *on_edges = options->edges ? "does not go with --edges" : NULL;
    const char *no_joints = info->joint_count ? NULL : "needs a robot with joints";
    const char *no_gradient = run->batch.mode != COLLIDE ? no_joints
                              : on_edges                 ? on_edges
                                                         : "needs --mode distance or cost";
    const char *no_goals = options->goals ? NULL : "needs --goals";
    const Options *common = &options->common;
    const Result offered[] = {
        {OUTPUT(value, FROM_CHECKS)},
        {OUTPUT(fraction, FROM_CHECKS), options->edges ? NULL : "needs --edges", .on_request = !options->fraction},
        {OUTPUT(value_world, FROM_CHECKS), on_edges},
        {OUTPUT(value_self, FROM_CHECKS), on_edges},
        {OUTPUT(gradient, FROM_CHECKS), no_gradient, .shape = {columns}},
        {OUTPUT(gradient_next, FROM_CHECKS), options->common.swept ? no_gradient : "needs --swept", .shape = {columns}},
        {OUTPUT(world_contact, FROM_CHECKS), .whole = true, .shape = {2}},
        {OUTPUT(self_contact, FROM_CHECKS), .whole = true, .shape = {2}},
        {OUTPUT(outside_limits, options->edges ? FROM_CHECKS : FROM_KINEMATICS), .whole = true},
        {OUTPUT(spheres, FROM_KINEMATICS), info->sphere_count ? on_edges : "needs a robot with spheres",
         .on_request = !options->write_spheres, .shape = {info->sphere_count, 4}},
        {OUTPUT(link_poses, FROM_KINEMATICS), on_edges, .on_request = !options->write_poses,
         .shape = {info->link_count, 7}},
        {OUTPUT(link_jacobians, FROM_KINEMATICS), on_edges ? on_edges : no_joints, .on_request = true,
         .shape = {info->link_count, 6, columns}},
        {"goal_cost", FROM_GOALS, offsetof(LwRobotOutput, value), no_goals},
        {"goal_gradient", FROM_GOALS, offsetof(LwRobotOutput, gradient), no_goals ? no_goals : no_joints,
         .shape = {columns}},
        {OUTPUT(goal_choice, FROM_GOALS), no_goals, .whole = true},
        SHARED_CONTACT_RESULTS(LwRobotOutput, FROM_CONTACTS, common),
        {OUTPUT(contact_jacobian, FROM_CONTACTS), common->contacts ? no_joints : "needs --contacts",
         .shape = {common->contacts, columns}},
        {CONTACT_RESULT(LwRobotOutput, contact_links, FROM_CONTACTS, common), .whole = true,
         .shape = {common->contacts, 2}, .label = batch_link_name},
        {CONTACT_RESULT(LwRobotOutput, contact_shapes, FROM_CONTACTS, common), .whole = true,
         .shape = {common->contacts, 2}},
    };
    Results *results = &run->batch.results;
    TRY(results_choose(results, offered, COUNT_OF(offered), options->common.only, error));
    run->batch.row_weight = 2 + info->joint_count / 2 + common->contacts * (info->joint_count / 8);
    for (int i = 0; i < results->count; i++)
        run->batch.row_weight += results->list[i].shape[1] ? result_width(results->list + i) / 4 : 0;
    return LW_OK;
}

static LwStatus bind_configs(Batch *batch, LwError *error)
{
    RobotRun *run = (RobotRun *)batch;
    const RobotOptions *options = run->options;
    LwRobotOutput out = {sizeof out}, goals_out = {sizeof goals_out};
    run->runs_checks = results_bind(&batch->results, FROM_CHECKS, &out);
    run->runs_kinematics = results_bind(&batch->results, FROM_KINEMATICS, &out) && !run->runs_checks;
    run->runs_goals = results_bind(&batch->results, FROM_GOALS, &goals_out);
    if (results_bind(&batch->results, FROM_CONTACTS, &out))
        out.contact_capacity = options->common.contacts;
    LwRobotBufferDef def = {sizeof def,
                            batch->floats,
                            batch->stretch.entries,
                            batch->stretch.horizon * batch->stretch.per_step,
                            batch->envs,
                            batch->switches.on,
                            batch->switches.envs,
                            batch->switches.slots,
                            .dt = options->common.dt > 0.0f ? batch->dts : NULL,
                            .base_poses = run->loaded.base_poses,
                            .base_count = run->loaded.base_count,
                            .flags = options->edges          ? LW_ROBOT_EDGES
                                     : options->common.swept ? LW_ROBOT_SWEPT
                                                             : 0,
                            .out_buffer = &out};
    TRY(lw_robot_buffer_bind(run->checks, &def, error));
    const LwRobotOutput *bound = lw_robot_buffer_output(run->checks);
    batch->values = run->runs_checks ? bound->value : NULL;
    batch->contacts =
        (ContactLists){bound->contact_count, bound->contact_distance, bound->contact_obstacle, bound->contact_links};
    if (!run->runs_goals)
        return LW_OK;
    indices_read(&run->goal_idx, batch->stretch.first_entry, batch->stretch.entries, run->goal_indices);
    def.goals = &run->goal_def;
    def.out_buffer = &goals_out;
    return lw_robot_buffer_bind(run->goals, &def, error);
}

static LwStatus query_configs(Batch *batch, LwError *error)
{
    RobotRun *run = (RobotRun *)batch;
    const Options *common = batch->options;
    LwRobotQueryDef def = {sizeof def,
                           common->activation,
                           common->weight,
                           common->max_distance,
                           LW_QUERY_WEIGHT_GIVEN | LW_QUERY_MAX_DISTANCE_GIVEN |
                               (run->options->per_link_pair ? LW_QUERY_PER_LINK_PAIR : 0),
                           NULL,
                           run->options->self_activation,
                           run->options->tolerance,
                           .margin = common->margin};
    if (batch->contacts.count) /* first, since the mode's `value` is the one to write */
        TRY(lw_robot_contacts(batch->world, run->checks, &def, error));
    if (run->runs_checks)
        TRY((run->options->edges       ? lw_robot_edges
             : batch->mode == DISTANCE ? lw_robot_distance
             : batch->mode == COST     ? lw_robot_cost
                                       : lw_robot_collide)(batch->world, run->checks, &def, error));
    if (run->runs_kinematics)
        TRY(lw_robot_kinematics(run->checks, NULL, error));
    return run->runs_goals ? lw_robot_goal_cost(run->goals, NULL, error) : LW_OK;
}

static Sides describe_row(const Batch *batch, int64_t row)
{
    const LwRobotOutput *out = lw_robot_buffer_output(((const RobotRun *)batch)->checks);
    if (!out->world_contact || !out->self_contact || (batch->mode != COLLIDE && !(out->value_world && out->value_self)))
        return (Sides){-1, -1, -1};
    const int32_t *world = out->world_contact + 2 * row, *self = out->self_contact + 2 * row;
    bool own =
        world[0] < 0 || (batch->mode == DISTANCE ? out->value_self[row] < out->value_world[row]
                                                 : batch->mode == COST && out->value_self[row] > out->value_world[row]);
    return own ? (Sides){self[0], -1, self[1]} : (Sides){world[0], world[1], -1};
}

static LwStatus open_configs(RobotRun *run, const char *path, LwError *error)
{
    Batch *batch = &run->batch;
    const LwRobotInfo *info = lw_robot_info(run->robot);
    bool edges = run->options->edges;
    TRY(configs_open(path, info, true, &batch->rows, error));
    Array *array = &batch->rows.array;
    if (edges && array->axes == 2 && array->shape[0] % 2 == 0 && !array->fortran_order &&
        array->shape[0] != 2) /* a table: two rows for each */
        *array = (Array){array->data, array->type, false, 3, {array->shape[0] / 2, 2, array->shape[1]}, array->count};
    batch->axes = array->axes - 1 - edges;
    if (batch->axes < 0 || array->shape[array->axes - 1] != info->joint_count ||
        (edges && array->shape[batch->axes] != 2))
        return FAIL_INPUT(error,
                          "%s: has shape %s; it must be [..., %s%d], for the robot's %d joints, the first being "
                          "\"%s\"; leeway info ROBOT lists them, and --lock JOINT=VALUE takes one out",
                          batch->rows.name, shape_text(array->shape, array->axes).text, edges ? "2, " : "",
                          info->joint_count, lw_robot_joints(run->robot)->count,
                          info->joint_count ? info->joint_names[0] : "");
    batch->entries = batch->axes ? array->shape[0] : 1;
    batch->horizon = batch->per_step = 1;
    for (int axis = 1; axis < batch->axes; axis++)
        batch->horizon *= array->shape[axis];
    if (batch->options->swept && batch->axes != 2)
        return FAIL_INPUT(error, "%s: has shape %s; --swept needs trajectories, [B, H, %d]", batch->rows.name,
                          shape_text(array->shape, array->axes).text, info->joint_count);
    batch->row_width = (int64_t)info->joint_count * (1 + edges);
    return LW_OK;
}

static LwStatus open_goals(RobotRun *run, LwError *error)
{
    const RobotOptions *options = run->options;
    if ((run->goal_link = lw_robot_find_link(run->robot, options->link, error)) < 0)
        return error->status;
    TRY(poses_open(options->goals, &run->goal_poses, error));
    const Array *array = &run->goal_poses.array;
    if (array->axes < 1 || array->axes > 3 || array->shape[array->axes - 1] != 7 || !array->count ||
        array->count > INT32_MAX)
        return FAIL_INPUT(error, "%s: has shape %s; goals are [goals, 7] or [goals, choices, 7]", run->goal_poses.name,
                          shape_text(array->shape, array->axes).text);
    int32_t goals = array->axes > 1 ? (int32_t)array->shape[0] : 1;
    if (goals > 1 && !options->goal_idx)
        return FAIL_ARGUMENT(error, "%s has %d goals; say with --goal-idx which each batch entry has",
                             run->goal_poses.name, goals);
    TRY(indices_open(options->goal_idx, run->batch.entries, goals, "goal", &run->goal_idx, error));
    run->goal_floats = NEW_ARRAY(float, array->count);
    run->goal_indices = NEW_ARRAY(int32_t, run->batch.entries);
    if (!run->goal_floats || !run->goal_indices)
        return FAIL_MEMORY(error);
    array_to_floats(array, 0, array->count, run->goal_floats);
    run->goal_def = (LwGoals){sizeof(LwGoals),
                              run->goal_floats,
                              run->goal_indices,
                              &run->goal_link,
                              NULL,
                              goals,
                              array->axes == 3 ? (int32_t)array->shape[1] : 1,
                              1};
    return (run->goals = lw_robot_buffer_create(run->robot, NULL, error)) ? LW_OK : error->status;
}

static void summarise(const RobotRun *run)
{
    const Batch *batch = &run->batch;
    const LwRobotInfo *info = lw_robot_info(run->robot);
    FILE *stream = summary_stream(batch->options);
    fprintf(stream, "robot: %d joints, %d spheres, ", lw_robot_joints(run->robot)->count, info->sphere_count);
    if (info->solid_count)
        fprintf(stream, "%lld solids, ", (long long)info->solid_count);
    fprintf(stream, "%d pairs of links checked\n", info->checked_link_pairs);
    if (batch_summarise(batch, run->options->edges ? "edge" : "configuration", stream)) {
        if (batch->tally.worst_sides.link >= 0) {
            fputs(", ", stream);
            write_sides(stream, (Namer){batch->world, info, batch->tally.worst_env}, batch->tally.worst_sides);
        }
        fputc('\n', stream);
    }
    batch_print_timing(batch, stream);
}

static LwStatus check_options(const RobotOptions *options, LwError *error)
{
    if (options->edges && (options->common.swept || options->goals || options->write_spheres || options->write_poses))
        return FAIL_ARGUMENT(error, "--edges does not go with --swept, --goals, --write-spheres or --write-poses");
    if (options->edges && options->common.contacts)
        return FAIL_ARGUMENT(error, "--contacts does not go with --edges");
    if (options->per_link_pair && !options->common.contacts)
        return FAIL_ARGUMENT(error, "--per-link-pair is for --contacts");
    if (!options->edges && (options->fraction || options->tolerance != 0.0f))
        return FAIL_ARGUMENT(error, "--fraction and --tolerance are for --edges");
    if (!options->goals != !options->link || (options->goal_idx && !options->goals))
        return FAIL_ARGUMENT(error, "--goals and --link go together, and --goal-idx needs both");
    return LW_OK;
}

static LwStatus run_steps(RobotRun *run, LwError *error)
{
    Batch *batch = &run->batch;
    const Texts *files = &batch->options->files;
    TRY(check_options(run->options, error));
    TRY(load_robot_and_world(run->options, &run->loaded, &batch->world, &batch->device, error));
    run->robot = run->loaded.robot;
    batch->robot = lw_robot_info(run->robot);
    TRY(choose_results(run, error));
    TRY(open_configs(run, files->items[files->count - 1], error));
    if (run->options->goals)
        TRY(open_goals(run, error));
    if (!(run->checks = lw_robot_buffer_create(run->robot, NULL, error)))
        return error->status;
    TRY(batch_run(batch, error));
    summarise(run);
    return LW_OK;
}

static LwStatus run_robot(const Options *common, LwError *error)
{
    const RobotOptions *options = (const RobotOptions *)common;
    RobotRun run = {.batch = {.options = common,
                              .mode = options->edges ? COLLIDE : mode_of(common),
                              .bind = bind_configs,
                              .query = query_configs,
                              .describe = describe_row},
                    .options = options};
    LwStatus status = run_steps(&run, error);
    lw_robot_buffer_release(run.checks);
    lw_robot_buffer_release(run.goals);
    loaded_robot_release(&run.loaded);
    input_close(&run.goal_poses);
    input_close(&run.goal_idx);
    free(run.goal_floats);
    free(run.goal_indices);
    batch_close(&run.batch);
    return status;
}

#define AT(field) offsetof(RobotOptions, field)

// clang-format off
static const Option robot_options[] = {
    MODEL_OPTIONS,
    {"--derivatives", "numbers|mujoco|pinocchio", CHOICE, AT(derivatives), "by a configuration's numbers (default), or by that library's velocities"},
    {"--self-activation", "M", NOT_NEGATIVE, AT(self_activation), "as --activation, between the robot's own shapes (default 0)"},
    {"--write-spheres", "", FLAG, AT(write_spheres), "also write the spheres in the world"},
    {"--write-poses", "", FLAG, AT(write_poses), "also write the links' poses"},
    {"--edges", "", FLAG, AT(edges), "CONFIGS is [..., 2, joints]; certify each straight move"},
    {"--tolerance", "M", POSITIVE, AT(tolerance), "edges: a blocked one comes this near to colliding (default 0.001)"},
    {"--fraction", "", FLAG, AT(fraction), "edges: also write how much of each is free from its start"},
    {"--per-link-pair", "", FLAG, AT(per_link_pair), "contacts: list only the nearest of a link with each obstacle or other link"},
    {"--goals", "FILE", TEXT, AT(goals), "[goals, choices, 7]: also write the cost of reaching them"},
    {"--goal-idx", "FILE", TEXT, AT(goal_idx), "[B]: each batch entry's goal"},
    {"--link", "NAME", TEXT, AT(link), "the link that the goals are for"},
    {0},
};
// clang-format on

const Command robot_command = {
    .name = "robot",
    .arguments = "ROBOT SCENE... CONFIGS",
    .purpose = "Joint configurations against the obstacles and the robot itself",
    .examples = "leeway robot data/arm.urdf data/shelf.json data/arm_configs.csv --srdf data/arm.srdf\n"
                "leeway robot arm.urdf cell.yml path.npy --mode cost --activation 0.02 --swept --out results\n"
                "leeway robot arm.urdf cell.yml configs.npy --contacts 16 --margin 0.05 --out results\n"
                "leeway robot arm.urdf cell.yml edges.npy --edges --fraction --lock finger=0.04\n",
    .letter = 'r',
    .fewest_files = 3,
    .most_files = SIZE_MAX,
    .run = run_robot,
    .options = robot_options,
    .options_size = sizeof(RobotOptions),
};
