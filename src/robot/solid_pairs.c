/* The pairs of a robot's shapes that have a solid in them and are checked. */
#include "robot/balls.h"
#include "robot/robot.h"

/* Fewer solids in a bunch make tighter balls but more runs to test. */
enum { BUNCH_SOLIDS = 8 };

/* Neighbouring solids of one body. */
typedef struct Bunch {
    Float4 bound;
    const Ranked *members;
    size_t count;
    float lever;
    int32_t body;
} Bunch;

typedef struct Pairing {
    const LwModel *model;
    const Layout *layout;
    const Parts *parts;
    RobotSolids *solids;
    Float4 *balls; /* each solid's, with its self margin */
    LIST(Bunch) bunches;
} Pairing;

static bool add_bunches(Pairing *pairing, Ranked *members, size_t count)
{
    if (count > BUNCH_SOLIDS) {
        split_spheres(pairing->balls, members, count, count / 2);
        return add_bunches(pairing, members, count / 2) && add_bunches(pairing, members + count / 2, count - count / 2);
    }
    Float4 balls[BUNCH_SOLIDS];
    Bunch bunch = {.members = members, .count = count, .body = pairing->solids->solids[members->index].body};
    for (size_t i = 0; i < count; i++) {
        balls[i] = pairing->balls[members[i].index];
        bunch.lever = larger(bunch.lever, pairing->solids->solids[members[i].index].lever);
    }
    bunch.bound = ball_around(balls, count);
    return LIST_PUSH(&pairing->bunches, bunch);
}

static bool add_run(const Pairing *pairing, const Bunch *a, const Bunch *b)
{
    RobotSolids *solids = pairing->solids;
    SolidPairRun run = {a->bound,
                        b->bound,
                        (uint16_t)a->body,
                        (uint16_t)b->body,
                        (uint32_t)solids->pairs.count,
                        .lever = larger(a->lever, b->lever)};
    int32_t common_body = parts_common_body(pairing->parts, a->body, b->body);
    for (size_t i = 0; i < a->count; i++) {
        for (size_t j = a == b ? i + 1 : 0; j < b->count; j++) {
            SolidPair pair = {(uint16_t)a->members[i].index, (uint16_t)b->members[j].index, common_body};
            if (layout_solids_checked(pairing->model, pairing->layout, pair.a, pair.b) &&
                !LIST_PUSH(&solids->pairs, pair))
                return false;
        }
    }
    run.end = (uint32_t)solids->pairs.count;
    return run.first == run.end || LIST_PUSH(&solids->runs, run);
}

static bool add_solid_pairs(Pairing *pairing, Ranked *members)
{
    const RobotSolids *solids = pairing->solids;
    for (size_t i = 0; i < solids->count; i++) {
        pairing->balls[i] = solids->solids[i].bound;
        pairing->balls[i].w += solids->solids[i].self_margin;
    }
    /* From the tips inward: those collide most often, which ends a collide query soonest. */
    for (int32_t body = (int32_t)pairing->parts->bodies.count; body-- > 0;) {
        size_t count = 0;
        for (uint32_t i = 0; i < solids->count; i++)
            if (solids->solids[i].body == body)
                members[count++].index = i;
        if (count && !add_bunches(pairing, members, count))
            return false;
        members += count;
    }
    for (size_t a = 0; a < pairing->bunches.count; a++)
        for (size_t b = a; b < pairing->bunches.count; b++)
            if (!add_run(pairing, pairing->bunches.items + a, pairing->bunches.items + b))
                return false;
    return true;
}

static bool add_group_pairs(const Pairing *pairing)
{
    const Parts *parts = pairing->parts;
    RobotSolids *solids = pairing->solids;
    for (size_t a = 0; a < parts->groups.count; a++) {
        const SphereGroup *group = parts->groups.items + a;
        const bool *checked = pairing->layout->checked + (size_t)group->link * pairing->model->links.count;
        for (size_t b = 0; b < solids->count; b++) {
            SolidPair pair = {(uint16_t)a, (uint16_t)b, parts_common_body(parts, group->body, solids->solids[b].body)};
            if (checked[solids->solids[b].link] && !LIST_PUSH(&solids->pairs, pair))
                return false;
        }
    }
    return true;
}

bool solids_find_pairs(const LwModel *model, const Layout *layout, const Parts *parts, RobotSolids *solids)
{
    LW_ASSERT(solids->count <= UINT16_MAX && parts->bodies.count <= UINT16_MAX);
    Pairing pairing = {model, layout, parts, solids, NEW_ARRAY(Float4, solids->count)};
    Ranked *members = NEW_ARRAY(Ranked, solids->count);
    bool ready = pairing.balls && members && add_solid_pairs(&pairing, members);
    solids->solid_pair_count = solids->pairs.count;
    ready = ready && (model->spheres_for_world || add_group_pairs(&pairing));
    free(pairing.balls);
    free(pairing.bunches.items);
    free(members);
    return ready;
}
