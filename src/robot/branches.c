#include "robot/branches.h"

#include <float.h>

/* Metres. Up to here, the CPU's sample kernel takes a robot whose shapes are far apart, with a fixed allowance. */
#define LARGEST_SAMPLE_REACH 256.0f

/* A body with all that it carries. */
typedef struct Branch {
    float extent; /* the farthest that a shape can be from the body's origin */
    int32_t child_count, depth;
} Branch;

static void reach_to(Parts *parts, const Pose *poses, int32_t link, Float3 point)
{
    Body *body = parts->bodies.items + parts->links.items[link].body;
    body->reach = larger(body->reach, float3_length(pose_place(poses[link], point)));
}

/* How far a body slides within its joint's limits. Limits that are equal were never given. */
static float longest_slide(const LwModel *model, const Layout *layout, const Body *body)
{
    const ModelJoint *leader = model->joints.items + layout->columns.items[body->column];
    if (!body->slides || body->multiplier == 0.0f)
        return body->slides ? fabsf(body->offset) : 0.0f;
    if (leader->lower == leader->upper)
        return INFINITY;
    return (float)fmax(fabs(leader->lower * body->multiplier + body->offset),
                       fabs(leader->upper * body->multiplier + body->offset));
}

bool branches_measure(const LwModel *model, const Layout *layout, const Pose *poses, Parts *parts)
{
    Body *bodies = parts->bodies.items;
    Branch *branches = NEW_ARRAY(Branch, parts->bodies.count);
    if (!branches)
        return false;
    for (size_t i = 0; i < parts->bodies.count; i++)
        bodies[i].reach = -INFINITY;
    for (size_t i = 0; i < model->spheres.count; i++)
        reach_to(parts, poses, model->spheres.items[i].link, model->spheres.items[i].centre);
    for (size_t i = 0; i < model->solids.count; i++)
        reach_to(parts, poses, model->solids.items[i].link, float3_at(model->solids.items[i].def.pose));

    for (size_t i = parts->bodies.count; i-- > 0;) {
        Branch *own = branches + i;
        if (!own->child_count) /* a tip may hold something */
            bodies[i].reach = larger(bodies[i].reach, 0.0f);
        own->extent = larger(own->extent, bodies[i].reach);
        if (!i)
            break;
        Branch *parent = branches + bodies[i].parent;
        parent->extent =
            larger(parent->extent, bodies[i].length + longest_slide(model, layout, bodies + i) + own->extent);
        parent->depth = own->depth < parent->depth ? parent->depth : own->depth + 1;
        parent->child_count++;
    }

    /* The anchor follows the bodies that carry the whole robot. A body's first child comes right after it. */
    size_t trunk = 0;
    while (bodies[trunk].reach < 0.0f && branches[trunk].child_count == 1)
        trunk++;
    /* Each body rounds a far place three times, by at most half of FLT_EPSILON, and so do a shape and its partner. This
     * is over four standard deviations of the sum for the longest chains. */
    bool spreads = branches[trunk].extent > ANCHOR_REACH;
    parts->joints.spread_rounding = spreads ? FLT_EPSILON * (float)(branches->depth + 4) : 0.0f;
    parts->joints.sample_reach = spreads && branches->extent < LARGEST_SAMPLE_REACH ? branches->extent : ANCHOR_REACH;
    free(branches);
    return true;
}
