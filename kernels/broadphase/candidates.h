/* A crew of spheres against one checker's obstacles: which are near, and their contacts. */
#pragma once

#include "shapes/bounds.h"
#include "shapes/primitive/sweep.h"
#include "simd/lane_group.h"

/* A sphere in each lane, and its move if it is swept. */
typedef struct Spheres {
    Vec3 start, move;
    Lanes radius;
} Spheres;

typedef struct Near {
    Table table;
    const EnvParams *env;
    uint32_t waiting, members; /* the lanes not yet served, and those being served */
    Cull cull;
    Probe probe;
    uint32_t first, bits;
} Near;

LW_INLINE Near near_start(const EnvParams *env, Checker checker, uint32_t lanes)
{
    Table table = lw_ldg(env->tables + checker);
    Near near = {table, env, table.count ? lanes : 0, 0, cull_start(table_blocks(env, table), 0), {box_empty(), 0.0f},
                 0,     0};
    return near;
}

LW_INLINE Box spheres_box(const Spheres *spheres, bool swept, uint32_t lanes)
{
    Lanes radius = lanes_select(crew_mask(lanes), spheres->radius, lanes_of(-INFINITY));
    Vec3 end = swept ? vec3_add(spheres->start, spheres->move) : spheres->start, all = vec3(radius, radius, radius);
    return crew_box(vec3_sub(vec3_min(spheres->start, end), all), vec3_add(vec3_max(spheres->start, end), all));
}

/* The next obstacle that may be under `limit` for near->members; NULL at the end. Lanes far apart in a large
 * table are served one by one. With `falling` limits, a likely obstacle comes first, and may come again. */
LW_INLINE const Hull *near_next(Near *near, const Spheres *spheres, bool swept, Lanes limit, bool falling)
{
    bool large = near->table.count > FLAT_BOXES;
    while (!near->bits) {
        if (near->cull.low_bits | near->cull.middle_bits | (near->cull.levels.top - near->cull.next_top)) {
            near->probe.reach_squared =
                probe_reach_squared(-crew_least(lanes_select(crew_mask(near->members), -limit, lanes_of(0.0f))));
            near->bits = cull_next(&near->cull, &near->probe, &near->first);
            continue;
        }
        if (!near->waiting)
            return NULL;
        near->members = near->waiting;
        near->probe.box = spheres_box(spheres, swept, near->members);
        if (large && float3_largest(box_size(near->probe.box)) > near->table.packet_extent) {
            near->members &= ~near->members + 1;
            near->probe.box = spheres_box(spheres, swept, near->members);
        }
        near->waiting &= ~near->members;
        near->cull = cull_start(near->cull.blocks, near->table.count);
        if (falling) {
            near->first = cull_guess(near->cull.blocks, near->table.count, near->probe.box);
            near->bits = 1;
        }
    }
    uint32_t index = near->first + (uint32_t)lowest_bit(near->bits);
    near->bits &= near->bits - 1;
    return table_hulls(near->env, near->table) + index;
}

/* A distance that no centre within `spread` of the spheres' paths is under. */
LW_INLINE Lanes path_bound(Checker checker, const Hull *hull, const Spheres *spheres, bool swept, Lanes spread,
                           Lanes enough)
{
    if (!swept)
        return obstacle_bound(checker, hull, spheres->start, spread, enough);
    /* A little over half, so that rounding cannot hide a touch. */
    return obstacle_bound(checker, hull, vec3_step(spheres->start, spheres->move, lanes_of(0.5f)),
                          spread + 0.50001f * vec3_length(spheres->move), enough);
}

/* The centres' contacts, in the lanes wanted. A distance of `reach` or more only says that it is that far. */
LW_OUTLINE Contact obstacle_contact(Checker checker, const Hull *hull, const Spheres *spheres, bool swept,
                                    uint32_t wanted, Lanes reach, bool yes_or_no, CrewWalk *walk)
{
    Primitive frame = primitive_of(lw_ldg(hull));
    if (checker == CHECKER_PRIM)
        return swept ? primitive_sweep(&frame, spheres->start, spheres->move,
                                       lanes_select(crew_mask(wanted), reach, lanes_of(-INFINITY)))
                     : primitive_contact(&frame, spheres->start);
    Contact contact = {lanes_of(INFINITY), vec3_zero(), lanes_of(0.0f)};
    if (checker == CHECKER_VOXEL && !swept) {
        VoxelGrid grid = voxel_grid(lw_ldg(hull_detail(hull)).geometry);
        Field field = voxel_field(&grid, primitive_local(&frame, spheres->start));
        contact.distance = field.distance;
        contact.gradient = axes_combine(frame.axes, field.gradient);
        return contact;
    }
    EACH_BIT(lane, wanted) {
        Float3 move = swept ? crew_pick_vec3(spheres->move, (int)lane) : float3_of(0.0f, 0.0f, 0.0f);
        Question question =
            question_for(hull, crew_pick_vec3(spheres->start, (int)lane), move, crew_pick(reach, (int)lane), yes_or_no);
        Answer answer = answer_in_world(hull, crew_ask(checker, &question, swept, walk));
        Mask own = crew_mask(1u << lane);
        contact.distance = lanes_select(own, lanes_of(answer.distance), contact.distance);
        contact.gradient = vec3_select(own, vec3_of(answer.gradient), contact.gradient);
        contact.time = lanes_select(own, lanes_of(answer.time), contact.time);
    }
    return contact;
}
