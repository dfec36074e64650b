#include "robot/robot.h"

#include "base/def.h"
#include "robot/survey.h"

/* Lays arrays end to end. With no memory yet, it only measures. */
typedef struct Packer {
    char *memory;
    size_t used;
} Packer;

static void *pack(Packer *packer, const void *from, size_t bytes)
{
    char *place = packer->memory ? packer->memory + packer->used : NULL;
    packer->used += round_up(bytes + 1, sizeof(Float4));
    return place && from && bytes ? memcpy(place, from, bytes) : place;
}

/* The definitions' meshes are those that the robot's solids keep alive. */
static void describe_solids(const LwModel *model, Packer *packer, LwRobotInfo *info)
{
    size_t count = model->solids.count;
    const LwObstacleDef **defs = pack(packer, NULL, count * sizeof(LwObstacleDef *));
    int32_t *links = pack(packer, NULL, count * sizeof(int32_t));
    for (size_t i = 0; i < count; i++) {
        LwObstacleDef def = model->solids.items[i].def;
        def.size = sizeof def;
        def.name = def.name ? pack(packer, def.name, strlen(def.name) + 1) : NULL;
        const LwObstacleDef *kept = pack(packer, &def, sizeof def);
        if (kept)
            defs[i] = kept, links[i] = model->solids.items[i].link;
    }
    info->solids = defs;
    info->solid_links = links;
    info->solid_count = (int64_t)count;
}

static void describe(const LwModel *model, const JointInfo *joints, Packer *packer, LwRobotInfo *info)
{
    size_t links = model->links.count, spheres = model->spheres.count;
    const char **names = pack(packer, NULL, links * sizeof(char *));
    float *rows = pack(packer, NULL, spheres * sizeof(float[4]));
    int32_t *sphere_links = pack(packer, NULL, spheres * sizeof(int32_t));
    for (size_t i = 0; i < links; i++) {
        const char *name = pack(packer, model->links.items[i].name, strlen(model->links.items[i].name) + 1);
        if (names)
            names[i] = name;
    }
    if (!packer->memory)
        return;
    for (size_t i = 0; i < spheres; i++) {
        ModelSphere sphere = model->spheres.items[i];
        memcpy(rows + 4 * i, (float[4]){sphere.centre.x, sphere.centre.y, sphere.centre.z, sphere.radius},
               sizeof(float[4]));
        sphere_links[i] = sphere.link;
    }
    *info = (LwRobotInfo){sizeof *info,
                          joints->number_names,
                          joints->limits,
                          names,
                          rows,
                          sphere_links,
                          joints->joints.number_count,
                          (int32_t)links,
                          (int32_t)spheres,
                          .joint_types = joints->number_types};
}

/* Where each array will be on the device, at `address`. */
static RobotParams pack_params(const LwRobot *robot, const Parts *parts, Packer *packer, const char *address)
{
    const LwRobotInfo *info = &robot->info;
    const RobotSolids *solids = &robot->solids;
    RobotParams params = {.partner_count = (uint32_t)parts->partners.count,
                          .joint_count = info->joint_count,
                          .body_count = (int32_t)parts->bodies.count,
                          .link_count = info->link_count,
                          .group_count = (int32_t)parts->groups.count,
                          .sphere_count = info->sphere_count,
                          .cluster_count = (int32_t)parts->clusters.count,
                          .cluster_pair_count = (int32_t)parts->cluster_pairs.count,
                          .near_pair_count = (int32_t)parts->near_pair_count};
    params.solids = (SolidParams){.count = (uint32_t)solids->count,
                                  .pair_count = (uint32_t)solids->solid_pair_count,
                                  .group_pair_count = (uint32_t)(solids->pairs.count - solids->solid_pair_count),
                                  .run_count = (uint32_t)solids->runs.count,
                                  .spheres_for_world = solids->spheres_for_world};
    params.joints = parts->joints;
#define PACK(member, from, count)                                            \
    packer->used = round_up(packer->used, __alignof__(*params.member));      \
    params.member = address ? (const void *)(address + packer->used) : NULL; \
    pack(packer, from, (count) * sizeof *params.member)
    PACK(bodies, parts->bodies.items, parts->bodies.count);
    PACK(joints.freedoms, parts->freedoms.items, parts->freedoms.count);
    PACK(links, parts->links.items, parts->links.count);
    PACK(groups, parts->groups.items, parts->groups.count);
    PACK(partners, parts->partners.items, parts->partners.count);
    PACK(spheres, parts->spheres.items, parts->spheres.count);
    PACK(sphere_names, parts->names.items, parts->names.count);
    PACK(limits, info->limits, 2 * (size_t)info->joint_count);
    PACK(clusters, parts->clusters.items, parts->clusters.count);
    PACK(cluster_pairs, parts->cluster_pairs.items, parts->cluster_pairs.count);
    PACK(solids.solids, solids->solids, solids->count);
    PACK(solids.covers, solids->covers, solids->count);
    PACK(solids.pairs, solids->pairs.items, solids->pairs.count);
    PACK(solids.runs, solids->runs.items, solids->runs.count);
#undef PACK
    return params;
}

static LwStatus upload(LwRobot *robot, const Parts *parts, LwError *error)
{
    LwDevice *device = robot->device;
    TRY(solids_upload(&robot->solids, error));
    Packer packer = {0};
    pack_params(robot, parts, &packer, NULL);
    size_t bytes = packer.used;
    if (device_has_own_memory(device))
        TRY(device->backend->allocate(device, bytes, &robot->memory, error));
    packer = (Packer){allocate_aligned(bytes), 0};
    if (!packer.memory)
        return FAIL_MEMORY(error);
    memset(packer.memory, 0, bytes);
    if (!device_has_own_memory(device))
        robot->memory = packer.memory;
    robot->params = pack_params(robot, parts, &packer, robot->memory);
    if (!device_has_own_memory(device))
        return LW_OK;
    LwStatus status = device->backend->start_copy(device, robot->memory, packer.memory, bytes, error);
    if (status == LW_OK)
        status = device->backend->finish_copies(device, error);
    free(packer.memory);
    return status;
}

/* Spheres that stand in for the solids against obstacles are checked against nothing else. */
static bool build_parts(const LwModel *model, const Layout *layout, Parts *parts)
{
    if (!model->spheres_for_world)
        return parts_build(model, layout, parts);
    Layout unpaired = *layout;
    unpaired.checked = NEW_ARRAY(bool, model->links.count * model->links.count);
    bool ready = unpaired.checked && parts_build(model, &unpaired, parts);
    free(unpaired.checked);
    return ready;
}

static LwStatus build(LwRobot *robot, const LwModel *model, const LwRobotDef *def, Layout *layout, Parts *parts,
                      LwError *error)
{
    TRY(model_need_meshes(model, error));
    TRY(layout_build(model, layout, error));
    if (!joint_info_build(model, layout, &robot->joints))
        return FAIL_MEMORY(error);
    Packer packer = {0};
    describe(model, &robot->joints, &packer, &robot->info);
    describe_solids(model, &packer, &robot->info);
    robot->described = NEW_ARRAY(char, packer.used);
    if (!robot->described || !build_parts(model, layout, parts))
        return FAIL_MEMORY(error);
    packer = (Packer){robot->described, 0};
    describe(model, &robot->joints, &packer, &robot->info);
    describe_solids(model, &packer, &robot->info);
    TRY(solids_build(model, layout, parts, &robot->solids, error));
    TRY(survey_pairs(&(Survey){model, layout, parts, &robot->solids}, def, &robot->info.checked_link_pairs, error));
    TRY(upload(robot, parts, error));
    return LW_OK;
}

static LwStatus create(LwDevice *device, const LwModel *model, const LwRobotDef *given, LwRobot **robot, LwError *error)
{
    LwRobotDef def;
    if (!device || !model)
        return fail_missing(error, device ? "the model" : "the device");
    TRY(DEF_READ(LwRobotDef, &def, given, error));
    if (!(*robot = NEW(LwRobot)))
        return FAIL_MEMORY(error);
    **robot = (LwRobot){1, device_retain(device), .solids.geometries.device = device};
    Layout layout = {0};
    Parts parts = {0};
    LwStatus status = build(*robot, model, &def, &layout, &parts, error);
    layout_free(&layout);
    parts_free(&parts);
    solids_free_arrays(&(*robot)->solids);
    if (status != LW_OK && model->urdf_path)
        error_add_place(error, "%s", model->urdf_path);
    return status;
}

LwRobot *lw_robot_create(LwDevice *device, const LwModel *model, const LwRobotDef *def, LwError *error)
{
    LwRobot *robot = NULL;
    LwStatus status = create(device, model, def, &robot, error);
    if (status != LW_OK) {
        lw_robot_release(robot);
        robot = NULL;
    }
    return handle_or_null(status, robot, error);
}

void lw_robot_release(LwRobot *robot)
{
    if (!robot || !reference_drop(&robot->references))
        return;
    if (device_has_own_memory(robot->device))
        robot->device->backend->free(robot->device, robot->memory);
    else
        free(robot->memory);
    solids_free(&robot->solids);
    lw_device_release(robot->device);
    joint_info_free(&robot->joints);
    free(robot->described);
    free(robot);
}

const LwRobotInfo *lw_robot_info(const LwRobot *robot)
{
    return robot ? &robot->info : NULL;
}

const LwJointInfo *lw_robot_joints(const LwRobot *robot)
{
    return robot ? &robot->joints.joints : NULL;
}
