/* The frames of a planning scene: the planning frame, the robot's base and links, objects, and fixed frames. */
#include "io/scene/moveit.h"

enum { MOST_TRANSFORMS = 1000 };

static bool same_name(const char *a, const char *b)
{
    return a && b && strcmp(a, b) == 0;
}

static int32_t find_link(const PlanningScene *scene, const char *name)
{
    return scene->model && name ? model_find_link(scene->model, name) : -1;
}

/* An entry of fixed_frame_transforms. Unlike tf, MoveIt names the planning frame as the child, and the transform is
 * the pose of the header's frame in it. It drops an entry with any other child. */
typedef struct FixedFrame {
    const char *name, *child;
    Pose pose;
} FixedFrame;

static LwStatus read_fixed_frame(const cJSON *entry, FixedFrame *fixed, LwError *error)
{
    TRY(check_keys(entry, "header child_frame_id transform ", "", error));
    TRY(moveit_read_header(entry, &fixed->name, error));
    TRY(moveit_read_frame(member(entry, "child_frame_id"), &fixed->child, error));
    return moveit_read_pose(member(entry, "transform"), &fixed->pose, error);
}

/* How surely an entry names the planning frame, which MoveIt lists as its own child; 0 if it does not. */
static int planning_frame_in(const PlanningScene *scene, FixedFrame fixed, const char **frame)
{
    const char *root = scene->model ? scene->model->links.items[scene->layout.order[0]].name : NULL;
    *frame = fixed.child;
    if (fixed.child && (!fixed.name || same_name(fixed.name, fixed.child)))
        return 4;
    if (same_name(fixed.child, root) || same_name(fixed.child, "world"))
        return 3;
    if (same_name(fixed.name, root) || same_name(fixed.name, "world")) { /* written the way round that tf has it */
        *frame = fixed.name;
        return 2;
    }
    return fixed.child && !scene->model;
}

static LwStatus find_planning_frame(PlanningScene *scene, const char *base_frame, LwError *error)
{
    const cJSON *entries;
    int surest = 0;
    TRY(moveit_read_list(scene->message, "fixed_frame_transforms", MOST_TRANSFORMS, &entries, error));
    EACH_ITEM(entry, entries) {
        FixedFrame fixed;
        const char *frame;
        TRY(within("fixed_frame_transforms", read_fixed_frame(entry, &fixed, error), error));
        int sureness = planning_frame_in(scene, fixed, &frame);
        scene->planning_frame = sureness > surest ? frame : scene->planning_frame;
        surest = sureness > surest ? sureness : surest;
    }
    if (scene->model && scene->model->virtual_joint.name)
        scene->planning_frame = scene->model->virtual_joint.parent_frame;
    else if (base_frame && surest < 4)
        scene->planning_frame = base_frame;
    return LW_OK;
}

static LwStatus place_link(const PlanningScene *scene, int32_t link, Pose *pose, LwError *error)
{
    *pose = scene->link_poses[link];
    if (!isnan(pose->x + pose->qw))
        return LW_OK;
    const LwModel *model = scene->model;
    int32_t highest = link;
    while (
        isnan(scene->link_poses[model_parent(model, highest)].x + scene->link_poses[model_parent(model, highest)].qw))
        highest = model_parent(model, highest);
    return FAIL_INPUT(
        error, "the frame \"%s\" is a link that moves with the joint \"%s\", for which joint_state has no position",
        model->links.items[link].name, model->joints.items[model->links.items[highest].joint].name);
}

LwStatus moveit_read_frames(PlanningScene *scene, LwError *error)
{
    const LwModel *model = scene->model;
    const cJSON *state = member(scene->message, "robot_state"), *multi_dof = member(state, "multi_dof_joint_state");
    const char *base_frame = NULL;
    if (cJSON_GetArraySize(member(multi_dof, "joint_names")))
        TRY(within("multi_dof_joint_state", moveit_read_header(multi_dof, &base_frame, error), error));
    TRY(find_planning_frame(scene, base_frame, error));
    TRY(within("robot_state", moveit_read_state(scene, state, error), error));
    scene->base = scene->urdf_root;
    if (!model)
        return LW_OK;
    int32_t link = find_link(scene, scene->planning_frame);
    bool is_robots = link >= 0 || same_name(scene->planning_frame, model->cut_base.urdf_root);
    if (base_frame && !same_name(base_frame, scene->planning_frame))
        return FAIL_INPUT(error,
                          "multi_dof_joint_state is in the frame \"%.80s\"; give it in the planning frame, \"%.80s\"",
                          base_frame, scene->planning_frame);
    if (is_robots && !moveit_is_identity(scene->urdf_root))
        return FAIL_INPUT(error,
                          "multi_dof_joint_state moves the base, but the planning frame \"%.80s\" is a link of "
                          "the robot; give the SRDF with its virtual joint",
                          scene->planning_frame);
    if (link >= 0) {
        TRY(place_link(scene, link, &scene->base, error));
        scene->base = pose_inverse(scene->base);
        scene->urdf_root =
            model->cut_base.urdf_root ? pose_times(scene->base, pose_inverse(model->cut_base.pose)) : scene->base;
    } else if (model->cut_base.moves) {
        return FAIL_INPUT(error,
                          "the robot's base link \"%s\" cannot be placed, since a movable joint lies between it "
                          "and the URDF's root link \"%s\"; use the whole robot",
                          model->links.items[scene->layout.order[0]].name, model->cut_base.urdf_root);
    } else if (model->cut_base.urdf_root) {
        scene->base = pose_times(scene->urdf_root, model->cut_base.pose);
    }
    return LW_OK;
}

/* The frame of an earlier object, named by its id, or one of its subframes, named "id/subframe". */
static LwStatus place_in_object(const PlanningScene *scene, const char *frame, Pose *pose, bool *found, LwError *error)
{
    const SceneObject *object = moveit_find_object(scene, frame);
    if ((*found = object != NULL))
        *pose = object->frame;
    for (const char *slash = strchr(frame, '/'); slash && !*found; slash = strchr(slash + 1, '/')) {
        char *id = text_format("%.*s", (int)(slash - frame), frame);
        if (!id)
            return FAIL_MEMORY(error);
        object = moveit_find_object(scene, id);
        free(id);
        int index = 0;
        EACH_ITEM(name, object ? member(object->message, "subframe_names") : NULL) {
            const cJSON *given = same_name(text_of(name), slash + 1)
                                     ? cJSON_GetArrayItem(member(object->message, "subframe_poses"), index)
                                     : NULL;
            index++;
            if (!given)
                continue;
            TRY(moveit_read_pose(given, pose, error));
            *pose = pose_times(object->frame, *pose);
            *found = true;
        }
    }
    return LW_OK;
}

/* The last entry for a frame counts. */
static LwStatus place_fixed(const PlanningScene *scene, const char *frame, Pose *pose, bool *found, LwError *error)
{
    bool mentioned = false;
    EACH_ITEM(entry, member(scene->message, "fixed_frame_transforms")) {
        FixedFrame fixed;
        TRY(read_fixed_frame(entry, &fixed, error));
        mentioned |= same_name(fixed.name, frame) || same_name(fixed.child, frame);
        if (same_name(fixed.name, frame) && same_name(fixed.child, scene->planning_frame)) {
            *pose = fixed.pose;
            *found = true;
        }
    }
    if (*found || !mentioned)
        return LW_OK;
    return FAIL_INPUT(error,
                      "fixed_frame_transforms does not place the frame \"%.80s\" as MoveIt needs it: as an entry's "
                      "header.frame_id, with the planning frame%s%.80s%s as its child_frame_id",
                      frame, scene->planning_frame ? " \"" : "", scene->planning_frame ? scene->planning_frame : "",
                      scene->planning_frame ? "\"" : "");
}

/* Where nothing names the planning frame, it may be "world". Without a robot it may be any, if all objects share it. */
static LwStatus guess_planning_frame(PlanningScene *scene, const char *frame, LwError *error)
{
    bool is_world = same_name(frame, "world");
    if (scene->planning_frame || (!is_world && (scene->model || scene->has_unframed_object)))
        return FAIL_INPUT(
            error, "its frame \"%.80s\" is not the planning frame, %san earlier object or in fixed_frame_transforms%s",
            frame, scene->model ? "a link of the robot, " : "",
            scene->model ? "" : "; if it is a link, read the scene with its robot");
    if (!is_world)
        warn(&scene->reader->load,
             "its objects are in the frame \"%.80s\", which is taken as the world's; if that is a "
             "link other than the root, read the scene with its robot",
             frame);
    scene->planning_frame = frame;
    scene->frame_is_guessed = !is_world;
    return LW_OK;
}

LwStatus moveit_place_header(PlanningScene *scene, const cJSON *message, Pose *pose, LwError *error)
{
    const char *frame;
    TRY(moveit_read_header(message, &frame, error));
    return moveit_place_frame(scene, frame, pose, error);
}

LwStatus moveit_place_frame(PlanningScene *scene, const char *frame, Pose *pose, LwError *error)
{
    *pose = POSE_IDENTITY;
    if (!frame && scene->frame_is_guessed)
        return FAIL_INPUT(error, "it names no frame, and others are in \"%.80s\", which the scene does not place",
                          scene->planning_frame);
    scene->has_unframed_object |= !frame;
    if (!frame || same_name(frame, scene->planning_frame))
        return LW_OK;
    int32_t link = find_link(scene, frame);
    if (link >= 0) {
        TRY(place_link(scene, link, pose, error));
        *pose = pose_times(scene->base, *pose);
        return LW_OK;
    }
    bool found = scene->model && !scene->model->cut_base.moves && same_name(frame, scene->model->cut_base.urdf_root);
    if (found)
        *pose = scene->urdf_root;
    else
        TRY(place_in_object(scene, frame, pose, &found, error));
    if (!found)
        TRY(place_fixed(scene, frame, pose, &found, error));
    return found ? LW_OK : guess_planning_frame(scene, frame, error);
}
