/* The robot's solids and held objects against the obstacles: the ball around each, with a configuration in each lane.
 */
#include "cpu/robot/solid_check.h"

bool ISA_NAME(load_held_solid)(const SolidCheck *check, uint32_t index, HeldSolid *held)
{
    const RobotArgs *args = check->batch->args;
    HeldObject object = held->object = held_object(args, check->visit.params, check->visit.env, index);
    if (!object.enabled || object.link < 0)
        return false;
    held->solid = held_solid(object.proxy, object.checker, args->robot.links[object.link]);
    held->solid.link = args->robot.link_count + object.slot;
    for (int first = 0; first < COVER_BALLS; first += LW_LANES) {
        CoverBalls balls = held_cover_balls(&held->solid, lane_numbers() + first);
        lanes_store(held->cover.x + first, balls.centre.x);
        lanes_store(held->cover.y + first, balls.centre.y);
        lanes_store(held->cover.z + first, balls.centre.z);
        lanes_store(held->cover.outer + first, balls.outer);
        lanes_store(held->cover.inner + first, balls.inner);
    }
    return true;
}

/* Which obstacles a solid meets. */
typedef struct Filter {
    Party party;
    uint32_t mask; /* UINT32_MAX meets every group */
} Filter;

/* The pair's margin, or a negative number if the pair is not checked. */
LW_INLINE float margin_against(const SolidCheck *check, Filter filter, const Detail *obstacle)
{
    const QueryArgs *query = &check->batch->args->query;
    if (!(obstacle->groups & filter.mask) ||
        (query->enable_obs_env && !query_enables(query, check->visit.env, obstacle->slot)))
        return -1.0f;
    if (!check->rules)
        return 0.0f;
    Ruling ruling = ruling_in_world(check->rules, filter.party, obstacle->slot);
    return ruling.verdict == RULE_ALLOW ? -1.0f : ruling.length;
}

LW_INLINE void check_against_obstacles(SolidCheck *check, SolidShape shape, Filter filter, bool swept)
{
    const RobotBatch *batch = check->batch;
    const RobotSolid *solid = shape.solid;
    float most_margin = most_length_in_world(check->rules, filter.party), chord_error = 0.0f;
    if (check->variant.edge)
        chord_error = chord_bound_in_world(chain_to(batch, solid->body), solid->lever, check->visit.width).error;
    Spheres ball = sphere_in_world(batch, swept, solid->body, solid->bound);
    ball.radius += chord_error;
    Lanes reach = solid_reach(check_limit(check), most_margin);
    EACH_BIT(checker, check->visit.params->needs) {
        Candidates candidates = candidates_start(check->visit.params, checker, open_lanes(check));
        bool falling = check->variant.mode == MODE_DISTANCE && candidates.table.count > FLAT_BOXES;
        for (const ObstacleProxy *proxy; (proxy = candidates_next(&candidates, &ball, swept, reach, falling));) {
            Lanes lower = path_bound(checker, proxy, &ball, swept, ball.radius, reach);
            uint32_t lanes = candidates.members & bits_under(lower, reach);
            float margin = lanes ? margin_against(check, filter, proxy_detail(proxy)) : -1.0f;
            if (margin < 0.0f)
                continue;
            NearSolids near = {shape, proxy, checker, proxy_detail(proxy)->slot, -1, NO_SHAPE, margin, chord_error};
            ISA_NAME(check_near_solids)(check, &near, &(CoarseBounds){{lower, lanes_of(INFINITY)}, vec3_zero(), lanes});
            /* With no bound at all, every obstacle would be a candidate. */
            if (lanes & ~bits_under(check_limit(check), lanes_of(INFINITY)))
                ISA_NAME(settle_doubts)(check);
            if (!open_lanes(check))
                return;
            reach = solid_reach(check_limit(check), most_margin);
        }
    }
}

static void check_solid(SolidCheck *check, SolidShape shape, Filter filter)
{
    if (check->variant.swept)
        check_against_obstacles(check, shape, filter, true);
    else
        check_against_obstacles(check, shape, filter, false);
}

/* Returns false if a held object is unusable. */
static bool check_in_env(SolidCheck *check)
{
    const RobotArgs *args = check->batch->args;
    const RobotParams *robot = &args->robot;
    /* From the tips inward: those collide most often, which ends a collide query soonest. */
    for (uint32_t index = robot->solids.spheres_for_world ? 0 : robot->solids.count;
         index-- > 0 && open_lanes(check);) {
        SolidShape shape = robot_solid(robot, index);
        uint32_t mask = args->query.masks.items ? lw_ldg_at(args->query.masks, shape.number) : UINT32_MAX;
        check_solid(check, shape, (Filter){link_party(check->rules, robot, shape.solid->link), mask});
    }
    ISA_NAME(settle_doubts)(check);
    for (uint32_t index = 0; index < held_object_count(check->rules); index++) {
        HeldSolid held;
        if (ISA_NAME(load_held_solid)(check, index, &held)) {
            check_solid(check, held_shape(&held), (Filter){slot_party(check->rules, held.object.slot), UINT32_MAX});
            ISA_NAME(settle_doubts)(check);
        } else if (held.object.enabled) {
            return false;
        }
    }
    return true;
}

void ISA_NAME(check_solids_in_world)(RobotBatch *batch, KernelVariant variant, float width,
                                     ContactAccumulator *accumulator)
{
    SolidCheck check;
    for (uint32_t waiting = solid_check_start(&check, batch, variant, width, accumulator); waiting;)
        if (!solid_check_enter(&check, &waiting) || !check_in_env(&check))
            batch->bad = batch->bad | lane_group_mask(check.visit.members);
}
