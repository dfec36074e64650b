/* Turns a model into bodies, groups of spheres, and the pairs of groups to check. */
#include "robot/balls.h"
#include "robot/bodies.h"
#include "robot/branches.h"
#include "robot/clusters.h"

typedef struct Grouper {
    const LwModel *model;
    Parts *parts;
    const Float4 *placed; /* the model's spheres in their bodies' frames */
} Grouper;

static void add_sphere(const Grouper *grouper, uint32_t index)
{
    Parts *parts = grouper->parts;
    parts->spheres.items[parts->spheres.count++] = grouper->placed[index];
    parts->names.items[parts->names.count++] =
        (SphereName){(int32_t)index, parts->links.items[grouper->model->spheres.items[index].link].body};
}

static void add_groups(const Grouper *grouper, int32_t link, Ranked *members, size_t count)
{
    Parts *parts = grouper->parts;
    if (count > GROUP_SPHERES) {
        split_spheres(grouper->placed, members, count, count / 2);
        add_groups(grouper, link, members, count / 2);
        add_groups(grouper, link, members + count / 2, count - count / 2);
        return;
    }
    SphereGroup group = {.body = parts->links.items[link].body,
                         .link = link,
                         .first = (uint32_t)parts->spheres.count,
                         .self_margin = grouper->model->links.items[link].self_margin};
    for (size_t i = 0; i < count; i++) {
        add_sphere(grouper, members[i].index);
        group.lever = larger(group.lever, float3_length(float4_xyz(grouper->placed[members[i].index])));
    }
    group.end = (uint32_t)parts->spheres.count;
    group.bound = ball_around(parts->spheres.items + group.first, count);
    group.bound.w += larger(group.self_margin, 0.0f) + 1e-5f * (1.0f + group.lever);
    parts->groups.items[parts->groups.count++] = group;
}

static bool add_spheres(const LwModel *model, const Layout *layout, Parts *parts, const Pose *poses)
{
    size_t count = model->spheres.count;
    Float4 *placed = NEW_ARRAY(Float4, count);
    Ranked *members = NEW_ARRAY(Ranked, count);
    bool ready = placed && members && LIST_RESERVE(&parts->spheres, count + 1) &&
                 LIST_RESERVE(&parts->names, count + 1) && LIST_RESERVE(&parts->groups, count + 1);
    for (size_t i = 0; ready && i < count; i++) {
        ModelSphere sphere = model->spheres.items[i];
        Pose at = pose_times(poses[sphere.link], pose_at(sphere.centre.x, sphere.centre.y, sphere.centre.z));
        placed[i] = (Float4){(float)at.x, (float)at.y, (float)at.z, sphere.radius};
    }
    Grouper grouper = {model, parts, placed};
    /* From the tips inward: those collide most often, which ends a collide query soonest. */
    for (size_t place = model->links.count; ready && place-- > 0;) {
        size_t found = 0;
        for (uint32_t i = 0; i < count; i++)
            if (model->spheres.items[i].link == layout->order[place] && placed[i].w >= 0.0f)
                members[found++].index = i;
        if (found)
            add_groups(&grouper, layout->order[place], members, found);
    }
    for (uint32_t i = 0; ready && i < count; i++)
        if (placed[i].w < 0.0f)
            add_sphere(&grouper, i);
    free(placed);
    free(members);
    return ready;
}

int32_t parts_common_body(const Parts *parts, int32_t a, int32_t b)
{
    while (a != b)
        *(a > b ? &a : &b) = parts->bodies.items[a > b ? a : b].parent;
    return a;
}

static bool add_partners(const LwModel *model, const Layout *layout, Parts *parts)
{
    SphereGroup *groups = parts->groups.items;
    LW_ASSERT(parts->groups.count <= UINT16_MAX + 1); /* each has a sphere */
    for (uint32_t a = 0; a < parts->groups.count; a++) {
        groups[a].first_partner = (uint32_t)parts->partners.count;
        for (uint32_t b = a + 1; b < parts->groups.count; b++)
            if (layout->checked[(size_t)groups[a].link * model->links.count + (size_t)groups[b].link] &&
                !LIST_PUSH(&parts->partners, (Partner){(uint16_t)b, (uint16_t)a,
                                                       parts_common_body(parts, groups[a].body, groups[b].body)}))
                return false;
        groups[a].end_partner = (uint32_t)parts->partners.count;
    }
    return true;
}

bool parts_build(const LwModel *model, const Layout *layout, Parts *parts)
{
    Pose *poses = NEW_ARRAY(Pose, model->links.count);
    bool ready = poses && bodies_build(model, layout, parts, poses) && add_spheres(model, layout, parts, poses) &&
                 branches_measure(model, layout, poses, parts) && add_partners(model, layout, parts) &&
                 clusters_build(model, layout, parts);
    free(poses);
    return ready;
}

void parts_free(Parts *parts)
{
    free(parts->bodies.items);
    free(parts->freedoms.items);
    free(parts->links.items);
    free(parts->groups.items);
    free(parts->partners.items);
    free(parts->spheres.items);
    free(parts->names.items);
    free(parts->clusters.items);
    free(parts->cluster_pairs.items);
}
