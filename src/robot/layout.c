/* A model's kinematic tree, the pairs of links to check, and sampled configurations. */
#include "base/hash.h"
#include "robot/model.h"

static LwStatus order_links(const LwModel *model, int32_t *order, LwError *error)
{
    size_t count = 0;
    for (int32_t link = 0; link < (int32_t)model->links.count; link++) {
        if (model_parent(model, link) >= 0)
            continue;
        if (count)
            return FAIL_ARGUMENT(error, "no joint joins the links \"%s\" and \"%s\"; a robot is one tree",
                                 model->links.items[order[0]].name, model->links.items[link].name);
        order[count++] = link;
    }
    for (size_t done = 0; done < count; done++)
        for (size_t joint = 0; joint < model->joints.count; joint++)
            if (model->joints.items[joint].parent == order[done] && !model->joints.items[joint].stacked)
                order[count++] = model->joints.items[joint].child;
    if (!model->links.count)
        return FAIL_ARGUMENT(error, "the robot has no links");
    return count == model->links.count ? LW_OK : FAIL_ARGUMENT(error, "its joints form a loop; a robot is one tree");
}

/* The links are one tree. Returns the place after the last joint that it has listed. */
static int32_t *order_joints(const LwModel *model, int32_t link, int32_t *order)
{
    EACH_JOINT_OF(joint, model, link)
        *order++ = (int32_t)(joint - model->joints.items);
    for (size_t i = 0; i < model->joints.count; i++)
        if (model->joints.items[i].parent == link && !model->joints.items[i].stacked)
            order = order_joints(model, model->joints.items[i].child, order);
    return order;
}

static void add_columns(const LwModel *model, Layout *layout, int32_t joint)
{
    layout->drives[joint] = (Drive){(int32_t)layout->columns.count, 1.0, 0.0};
    for (int32_t i = 0; i < joint_number_count(model->joints.items[joint].type); i++)
        layout->columns.items[layout->columns.count++] = joint;
}

static LwStatus find_columns(const LwModel *model, Layout *layout, LwError *error)
{
    if (!LIST_RESERVE(&layout->columns, QUATERNION_NUMBERS * model->joints.count + 1))
        return FAIL_MEMORY(error);
    for (size_t i = 0; i < model->joints.count; i++)
        layout->drives[i] = (Drive){-1, 0.0, model->joints.items[i].locked ? model->joints.items[i].value : 0.0};
    for (size_t i = 0; i < model->chosen.count; i++)
        add_columns(model, layout, model->chosen.items[i]);
    for (size_t i = 0; i < model->joints.count; i++) {
        const ModelJoint *joint = model->joints.items + i;
        if (!joint_is_free(joint) || layout->drives[i].column >= 0)
            continue;
        if (model->has_chosen)
            return FAIL_ARGUMENT(error, "joint \"%s\" is not among the chosen joints; add it, or lock it at a value",
                                 joint->name);
        add_columns(model, layout, (int32_t)i);
    }
    return LW_OK;
}

int32_t layout_pieces_at(const LwModel *model, const Layout *layout, size_t column)
{
    int32_t first = layout->columns.items[column];
    const ModelJoint *joint = model->joints.items + first;
    int32_t count = joint->piece ? 1 : joint_piece_count(joint->whole);
    for (int32_t piece = 1; piece < count; piece++)
        if (layout->drives[first + piece].column != (int32_t)column + piece)
            return 1;
    return count;
}

static LwStatus follow_mimic(const LwModel *model, Layout *layout, int32_t follower, LwError *error)
{
    enum { LONGEST_CHAIN = 64 };
    double multiplier = 1.0, offset = 0.0;
    int32_t index = follower;
    for (int steps = 0; model->joints.items[index].mimic && !model->joints.items[index].locked; steps++) {
        const ModelJoint *joint = model->joints.items + index;
        offset += multiplier * joint->offset;
        multiplier *= joint->multiplier;
        if (steps == LONGEST_CHAIN || !(fabs(multiplier) + fabs(offset) < 1e9))
            return FAIL_ARGUMENT(error, "joint \"%s\" mimics itself, or through too long a chain", joint->name);
        if (model_need_joint(model, joint->mimic, &index, error) != LW_OK) {
            error_add_place(error, "joint \"%s\" mimics another", joint->name);
            return LW_ERROR_ARGUMENT;
        }
        if (model->joints.items[index].whole || model->joints.items[index].type == LW_JOINT_BALL)
            return FAIL_ARGUMENT(error,
                                 "joint \"%s\" mimics \"%s\"; only a revolute, continuous or prismatic joint can lead",
                                 joint->name, joint->mimic);
    }
    Drive leader = layout->drives[index];
    layout->drives[follower] =
        (Drive){leader.column, multiplier * leader.multiplier, multiplier * leader.offset + offset};
    return LW_OK;
}

static void mark_pairs(const LinkPairs *pairs, size_t links, bool checked, bool *table)
{
    for (const LinkPair *pair = pairs->items; pair < pairs->items + pairs->count; pair++)
        table[(size_t)pair->a * links + (size_t)pair->b] = table[(size_t)pair->b * links + (size_t)pair->a] = checked;
}

/* Links that are fixed to each other form a body, which is named by its topmost link. */
typedef struct LinkBody {
    int32_t own, parent; /* the root body's parent is -1 */
} LinkBody;

static bool find_checked(const LwModel *model, Layout *layout)
{
    const ModelLink *links = model->links.items;
    size_t count = model->links.count;
    LinkBody *bodies = NEW_ARRAY(LinkBody, count);
    if (!bodies)
        return false;
    for (size_t i = 0; i < count; i++) {
        int32_t link = layout->order[i], parent = model_parent(model, link);
        bool fixed = parent >= 0 && model->joints.items[model->links.items[link].joint].type == LW_JOINT_FIXED;
        bodies[link] = fixed ? bodies[parent] : (LinkBody){link, parent < 0 ? -1 : bodies[parent].own};
    }
    mark_pairs(&model->enabled, count, true, layout->checked);
    for (size_t a = 0; a < count; a++) {
        for (size_t b = 0; b < count; b++) {
            bool *checked = layout->checked + a * count + b;
            bool neighbours = bodies[a].parent == bodies[b].own || bodies[b].parent == bodies[a].own;
            bool skipped = neighbours && links[a].part == links[b].part && !link_checks_neighbours(model, links + a);
            *checked = bodies[a].own != bodies[b].own && (*checked || !skipped);
        }
    }
    mark_pairs(&model->ignored, count, false, layout->checked);
    free(bodies);
    return true;
}

LwStatus layout_build_columns(const LwModel *model, Layout *layout, LwError *error)
{
    *layout = (Layout){.drives = NEW_ARRAY(Drive, model->joints.count)};
    return layout->drives ? find_columns(model, layout, error) : FAIL_MEMORY(error);
}

LwStatus layout_build(const LwModel *model, Layout *layout, LwError *error)
{
    size_t links = model->links.count;
    *layout = (Layout){.drives = NEW_ARRAY(Drive, model->joints.count),
                       .order = NEW_ARRAY(int32_t, links),
                       .joint_order = NEW_ARRAY(int32_t, model->joints.count),
                       .checked = NEW_ARRAY(bool, links *links)};
    if (!layout->drives || !layout->order || !layout->joint_order || !layout->checked)
        return FAIL_MEMORY(error);
    TRY(order_links(model, layout->order, error));
    order_joints(model, layout->order[0], layout->joint_order);
    TRY(find_columns(model, layout, error));
    for (int32_t joint = 0; joint < (int32_t)model->joints.count; joint++)
        TRY(follow_mimic(model, layout, joint, error));
    return find_checked(model, layout) ? LW_OK : FAIL_MEMORY(error);
}

void layout_free(Layout *layout)
{
    free(layout->columns.items);
    free(layout->drives);
    free(layout->order);
    free(layout->joint_order);
    free(layout->checked);
}

/* From 0 to 1. */
static double sample_share(uint64_t sample, int32_t column)
{
    return (double)(hash_add(hash_add(hash_add(0, sample + 1), (uint64_t)column), 1) >> 11) * 0x1p-53;
}

static double sample_value(const ModelJoint *joint, uint64_t sample, int32_t column)
{
    double share = sample_share(sample, column);
    return joint->upper - joint->lower < 1e3 ? joint->lower + share * (joint->upper - joint->lower)
                                             : (2.0 * share - 1.0) * M_PI;
}

static Pose sample_joint_pose(const LwModel *model, const Layout *layout, uint64_t sample, int32_t index)
{
    ModelJoint joint = model->joints.items[index];
    Drive drive = layout->drives[index];
    if (drive.column < 0)
        return joint_pose(&joint, drive.offset);
    if (joint.type != LW_JOINT_BALL) {
        const ModelJoint *leader = model->joints.items + layout->columns.items[drive.column];
        return joint_pose(&joint, drive.multiplier * sample_value(leader, sample, drive.column) + drive.offset);
    }
    /* A ball is sampled as a hinge with an axis of any direction. */
    double z = 2.0 * sample_share(sample, drive.column) - 1.0,
           around = 2.0 * M_PI * sample_share(sample, drive.column + 1);
    joint.type = LW_JOINT_REVOLUTE;
    memcpy(joint.axis, (double[]){sqrt(1.0 - z * z) * cos(around), sqrt(1.0 - z * z) * sin(around), z},
           sizeof joint.axis);
    return joint_pose(&joint, sample_value(&joint, sample, drive.column + 2));
}

void layout_sample_poses(const LwModel *model, const Layout *layout, uint64_t sample, Pose *poses)
{
    poses[layout->order[0]] = POSE_IDENTITY;
    for (size_t i = 0; i < model->joints.count; i++) {
        const ModelJoint *joint = model->joints.items + layout->joint_order[i];
        poses[joint->child] =
            pose_times(poses[joint_base_link(joint)], sample_joint_pose(model, layout, sample, layout->joint_order[i]));
    }
}

typedef struct Placed {
    Float3 centre;
    float radius;
} Placed;

static bool any_overlap(const Placed *a, const Placed *a_end, const Placed *b_first, const Placed *b_end)
{
    for (; a < a_end; a++)
        for (const Placed *b = b_first; b < b_end; b++)
            if (float3_length(float3_sub(a->centre, b->centre)) < a->radius + b->radius)
                return true;
    return false;
}

/* Sorts the spheres by link as it places them: link i's lie in `placed` from ends[i] up to ends[i + 1]. */
static void place_spheres(const LwModel *model, const Pose *poses, uint32_t *ends, Placed *placed)
{
    memset(ends, 0, (model->links.count + 2) * sizeof *ends);
    for (size_t i = 0; i < model->spheres.count; i++)
        ends[model->spheres.items[i].link + 2] += model->spheres.items[i].radius >= 0.0f;
    for (size_t link = 0; link < model->links.count; link++)
        ends[link + 2] += ends[link + 1];
    for (size_t i = 0; i < model->spheres.count; i++) {
        ModelSphere sphere = model->spheres.items[i];
        Pose at = pose_times(poses[sphere.link], pose_at(sphere.centre.x, sphere.centre.y, sphere.centre.z));
        if (sphere.radius >= 0.0f)
            placed[ends[sphere.link + 1]++] = (Placed){{(float)at.x, (float)at.y, (float)at.z},
                                                       sphere.radius + model->links.items[sphere.link].self_margin};
    }
}

bool *layout_always_overlapping(const LwModel *model, const Layout *layout)
{
    enum { SAMPLES = 500 };
    size_t links = model->links.count;
    bool *always = NEW_ARRAY(bool, links *links);
    Pose *poses = NEW_ARRAY(Pose, links);
    uint32_t *ends = NEW_ARRAY(uint32_t, links + 2);
    Placed *placed = NEW_ARRAY(Placed, model->spheres.count);
    bool ready = always && poses && ends && placed, any = ready;
    if (ready)
        memcpy(always, layout->checked, links * links);
    for (uint64_t sample = 0; any && sample < SAMPLES; sample++) {
        layout_sample_poses(model, layout, sample, poses);
        place_spheres(model, poses, ends, placed);
        any = false;
        for (size_t a = 0; a < links; a++)
            for (size_t b = 0; b < a; b++)
                if (always[a * links + b])
                    any |= always[a * links + b] = always[b * links + a] =
                        any_overlap(placed + ends[a], placed + ends[a + 1], placed + ends[b], placed + ends[b + 1]);
    }
    free(poses);
    free(ends);
    free(placed);
    if (!ready)
        free(always);
    return ready ? always : NULL;
}
