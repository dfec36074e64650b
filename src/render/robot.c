/* A robot's links and what it holds, placed in each configuration, with their clearances. */
#include "base/pose.h"
#include "render/picture.h"

/* One configuration of the robot. */
typedef struct Posture {
    const LwRobotInfo *info;
    const LwRobotOutput *out; /* of its contacts, one for each pair of a link and another body */
    float beyond;             /* a clearance that the links without a contact are not under */
} Posture;

/* Of a link or a held object, with the place of its nearest contact. The robot's own links count only if they overlap,
 * since some are always near each other. Without `with_world`, only they do. */
static float link_clearance(const Posture *posture, int32_t link, bool with_world, Float3 *place)
{
    const LwRobotOutput *out = posture->out;
    for (ptrdiff_t row = 0; row < out->contact_count[0] && row < out->contact_capacity; row++) {
        const int32_t *links = out->contact_links + 2 * row;
        if ((links[0] == link || links[1] == link) && (links[1] < 0 ? with_world : out->contact_distance[row] < 0.0f)) {
            *place = float3_at(out->contact_points + 6 * row + (links[0] == link ? 0 : 3));
            return out->contact_distance[row];
        }
    }
    return with_world ? posture->beyond : INFINITY;
}

/* `carrier` is the link whose frame the solid is given in, and `name` is its link index in contacts. */
static LwStatus add_solid(Picture *picture, const Posture *posture, LwObstacleDef solid, int32_t carrier, int32_t name,
                          LwError *error)
{
    Pose link = pose_from_floats(posture->out->link_poses + 7 * (ptrdiff_t)carrier);
    pose_to_floats(pose_times(link, pose_from_floats(solid.pose)), solid.pose);
    Float3 place = float3_of(NAN, NAN, NAN);
    float clearance = link_clearance(posture, name, true, &place);
    return picture_add_solid(picture, &solid, clearance, place, error);
}

static LwStatus add_held_objects(Picture *picture, const Posture *posture, LwError *error)
{
    const LwRenderDef *def = picture->def;
    for (int32_t slot = -1; (slot = lw_obstacle_next(picture->source, def->env, slot)) >= 0;) {
        LwObstacleDef held = {.size = sizeof held};
        TRY(lw_obstacle_get(picture->source, def->env, slot, &held, error));
        bool drawn = held.link && !(held.flags & LW_OBSTACLE_DISABLED);
        for (int32_t i = 0; drawn && held.name && i < def->hidden_count; i++)
            drawn = strcmp(held.name, def->hidden[i]) != 0;
        if (drawn)
            TRY(add_solid(picture, posture, held, lw_robot_find_link(def->robot, held.link, NULL),
                          posture->info->link_count + slot, error));
    }
    return LW_OK;
}

static LwStatus add_posture(Picture *picture, const Posture *posture, LwError *error)
{
    const LwRobotInfo *info = posture->info;
    if (posture->out->contact_links[0] == LW_BAD_INPUT || posture->out->contact_obstacle[0] == LW_BAD_INPUT) {
        picture->report.unusable_count += info->sphere_count + info->solid_count;
        return LW_OK;
    }
    for (ptrdiff_t i = 0; i < info->sphere_count; i++) {
        /* Each sphere is measured by itself later, unless rules would make that differ from a query of the robot. */
        Float3 place;
        float clearance = link_clearance(posture, info->sphere_links[i], picture->has_rules, &place);
        TRY(picture_add_sphere(picture, posture->out->spheres + 4 * i, clearance, picture->has_rules, error));
    }
    for (ptrdiff_t i = 0; i < info->solid_count; i++)
        TRY(add_solid(picture, posture, *info->solids[i], info->solid_links[i], info->solid_links[i], error));
    return add_held_objects(picture, posture, error);
}

static LwStatus add_config(Picture *picture, LwRobotBuffer *buffer, LwError *error)
{
    const LwRenderDef *def = picture->def;
    const LwRobotOutput *out = lw_robot_buffer_output(buffer);
    const float scale = def->clearance_scale > 0.0f ? def->clearance_scale : DEFAULT_CLEARANCE_SCALE;
    TRY(lw_robot_distance(picture->world, buffer, NULL, error));
    Posture posture = {lw_robot_info(def->robot), out, fmaxf(scale, out->value_world[0])};
    TRY(lw_robot_contacts(picture->world, buffer,
                          LW_DEF(LwRobotQueryDef, .flags = LW_QUERY_PER_LINK_PAIR, .margin = scale), error));
    return add_posture(picture, &posture, error);
}

LwStatus picture_add_robot(Picture *picture, LwError *error)
{
    const LwRenderDef *def = picture->def;
    const size_t numbers = (size_t)lw_robot_info(def->robot)->joint_count;
    float *config = NEW_ARRAY(float, numbers);
    if (!config)
        return FAIL_MEMORY(error);
    LwRobotOutput wanted = {.size = sizeof wanted,
                            .want = LW_WANT_SPHERES | LW_WANT_LINK_POSES | LW_WANT_PARTS,
                            .contact_capacity = LW_MOST_CONTACTS};
    LwRobotBuffer *buffer = lw_robot_buffer_create(
        def->robot, LW_DEF(LwRobotBufferDef, .configs = config, .batch = 1, .out_buffer = &wanted), error);
    LwStatus status = buffer ? LW_OK : error->status;
    const float *neutral = lw_robot_joints(def->robot)->neutral, *limits = lw_robot_info(def->robot)->limits;
    for (size_t i = 0; i < numbers; i++)
        config[i] = fminf(fmaxf(neutral[i], limits[2 * i]), limits[2 * i + 1]);
    for (size_t row = 0; status == LW_OK && row < (size_t)(def->configs ? def->config_count : 1); row++) {
        if (def->configs)
            memcpy(config, def->configs + row * numbers, numbers * sizeof(float));
        status = add_config(picture, buffer, error);
    }
    lw_robot_buffer_release(buffer);
    free(config);
    return status;
}
