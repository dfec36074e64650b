#define LW_MOST_LANES 1

#include "solids/pairs.h"

#include "broadphase/refit.h"
#include "geometry/envelope.h"
#include "support/devices.h"
#include "world/kinds.h"
#include "world/world.h"

#include <stdio.h>

typedef SolidContact Distance(const SolidQuery *query);
typedef float SweepBound(const SolidQuery *query, const SolidMotion *motion);

#define EACH_SET(X) X(sse2) X(avx2) X(avx512) X(neon)
/* They are null in a build without that instruction set. */
#define DECLARE(name)                                         \
    __attribute__((weak)) Distance solid_distance_one_##name; \
    __attribute__((weak)) SweepBound solid_sweep_bound_one_##name;
EACH_SET(DECLARE)

typedef struct NarrowPhase {
    const char *name;
    Distance *distance;
    SweepBound *sweep_bound;
} NarrowPhase;

/* Those that this machine can run, the best first, and then one of zeros. */
static const NarrowPhase *narrow_phases(void)
{
#define ROW(name) {#name, solid_distance_one_##name, solid_sweep_bound_one_##name},
    const NarrowPhase all[] = {EACH_SET(ROW)};
    static NarrowPhase usable[LENGTH(all) + 1];
    if (usable->name)
        return usable;
    for (int i = LENGTH(all) - 1, count = 0; i >= 0; i--) {
        LwDevice *device = lw_device_create(LW_DEF(LwDeviceDef, .name = "cpu", .instruction_set = all[i].name), NULL);
        if (device)
            usable[count++] = all[i];
        lw_device_release(device);
    }
    cr_assert(usable->name);
    return usable;
}

int cases(int count)
{
    const char *rounds = getenv("LEEWAY_TEST_ROUNDS");
    return rounds ? count * (int)strtol(rounds, NULL, 10) : count;
}

TestSolid solid_create(TestObstacle obstacle, bool with_envelope)
{
    LwDevice *device = cpu_with_threads(1);
    TestScene scene = {&obstacle, 1, 1, 1};
    TestSolid solid = {obstacle, .local_pose.turn.w = 1, .world = scene_world(device, &scene)};
    lw_device_release(device);
    const Obstacle *made = solid.world->envs.items->obstacles.items;
    solid.checker = kind_of(made->kind)->checker;
    kind_of(made->kind)->describe(made, &solid.proxy, &solid.local_pose, &solid.detail);
    if (with_envelope && solid.checker == CHECKER_MESH) {
        OK(mesh_with_envelope((LwMesh *)made->geometry->bulk, &solid.enveloped, &last_error));
        solid.detail.geometry = solid.enveloped->params;
    }
    solid_turn_to(&solid, motion_at(obstacle.def.pose));
    return solid;
}

void solid_release(TestSolid *solid)
{
    lw_world_release(solid->world);
    lw_mesh_release(solid->enveloped);
}

void solid_move(TestSolid *solid, Point by)
{
    Point to = plus(point_at(solid->is.def.pose), by);
    memcpy(solid->is.def.pose, (float[]){(float)to.x, (float)to.y, (float)to.z}, sizeof(float[3]));
}

void solid_turn_to(TestSolid *solid, Motion turn)
{
    memcpy(solid->is.def.pose + 3, (float[]){(float)turn.w, (float)turn.v.x, (float)turn.v.y, (float)turn.v.z},
           sizeof(float[4]));
}

Point random_direction(void)
{
    float way[3];
    random_point(way, 1);
    return unit(point_at(way));
}

Motion random_turn(void)
{
    float pose[7];
    random_pose(pose, 0);
    return motion_at(pose);
}

double random_size(double least, double most)
{
    return exp(random_in(log(least), log(most)));
}

double random_gap(void)
{
    return random_size(1e-7, 0.1);
}

static PosedSolid posed(const TestSolid *solid)
{
    PosedSolid result = {solid->proxy, &solid->detail, solid->checker};
    proxy_place(&result.proxy, &solid->local_pose, solid->is.def.pose);
    return result;
}

SolidContact distance_of(const TestSolid *a, const TestSolid *b)
{
    return narrow_phases()->distance(&(SolidQuery){posed(a), posed(b), INFINITY});
}

void place_over(TestSolid *a, const TestSolid *b, Point direction, double gap)
{
    Point target = plus(exact_support(&b->is, direction), times(direction, gap));
    solid_move(a, minus(target, exact_support(&a->is, times(direction, -1))));
}

void place_near(TestSolid *a, const TestSolid *b, double gap)
{
    for (int step = 0; step < 3; step++) {
        SolidContact contact = distance_of(a, b);
        solid_move(a, times(point_of(contact.normal), gap - contact.distance));
    }
}

static void check_witnesses(const TestSolid *a, const TestSolid *b, SolidContact contact, const char *what)
{
    Point on_a = point_of(contact.point_a), on_b = point_of(contact.point_b), normal = point_of(contact.normal);
    cr_assert(fabs(norm(normal) - 1) < 1e-5, "%s: the normal's length is %g", what, norm(normal));
    cr_assert(norm(minus(minus(on_a, on_b), times(normal, contact.distance))) < ACCURACY, "%s: points", what);
    if (contact.distance <= 0 || b->checker == CHECKER_VOXEL)
        return;
    double from_a = exact_distance(&a->is, on_a, on_a).low, from_b = exact_distance(&b->is, on_b, on_b).low;
    cr_assert(fabs(from_a) < SOLID_SLACK && fabs(from_b) < SOLID_SLACK, "%s: its points are %g and %g off", what,
              from_a, from_b);
}

/* Of a query that was given a reach: it is wrong if it says "beyond" up to `low`, or "within" from `high` on. */
static void check_verdict(const NarrowPhase *set, SolidQuery query, double reach, bool within, const char *what)
{
    query.reach = (float)reach;
    for (int boolean_only = 0; boolean_only < 2 && reach >= 0; boolean_only++) {
        query.boolean_only = boolean_only;
        float distance = set->distance(&query).distance;
        cr_assert(within ? distance < query.reach : distance >= query.reach, "%s: %g for a reach of %g%s", what,
                  distance, reach, boolean_only ? ", as a boolean" : "");
    }
}

/* The distance from a robot whose one link is `a` to a world of `b`. */
static float distance_as_robot(LwDevice *device, const TestSolid *a, const TestSolid *b)
{
    LwObstacleDef shape = a->is.def;
    shape.size = sizeof shape;
    shape.mesh = obstacle_mesh(&a->is);
    LwModel *model = lw_model_create(NULL, &last_error);
    OK(lw_model_add_link(model, LW_DEF(LwLinkDef, .name = "base"), &last_error));
    OK(lw_model_add_link(model,
                         LW_DEF(LwLinkDef, .name = "link", .parent = "base", .joint = "slide",
                                .type = LW_JOINT_PRISMATIC, .axis = {1, 0, 0}, .upper = 1),
                         &last_error));
    OK(lw_model_add_shape(model, "link", &shape, &last_error));
    LwRobot *robot = lw_robot_create(device, model, NULL, &last_error);
    TestObstacle obstacle = b->is;
    LwWorld *world = scene_world(device, &(TestScene){&obstacle, 1, 1, 1});
    float config = 0, distance = NAN;
    LwRobotBuffer *buffer = lw_robot_buffer_create(robot,
                                                   LW_DEF(LwRobotBufferDef, .configs = &config, .batch = 1,
                                                          .out_buffer = LW_DEF(LwRobotOutput, .value = &distance)),
                                                   &last_error);
    OK(lw_robot_distance(world, buffer, NULL, &last_error));
    lw_robot_buffer_release(buffer);
    lw_world_release(world);
    lw_robot_release(robot);
    lw_model_release(model);
    lw_mesh_release(shape.mesh);
    return distance;
}

/* This is how the cases reach the GPU's narrow phase. A robot takes far longer to make than to ask, so few go this way.
 */
static void check_as_robot(const TestSolid *a, const TestSolid *b, Range truth, double slack)
{
    for (Devices on = {0}; next_back_end(&on);) {
        float distance = distance_as_robot(on.device, a, b);
        cr_assert(distance <= truth.high + ACCURACY && (truth.low == 0 || distance >= truth.low - slack),
                  "%s, as a robot: %.9g for %.9g", on.name, distance, truth.high);
    }
}

void check_pair_within(const TestSolid *a, const TestSolid *b, Range truth, double slack)
{
    static int number;
    if (number++ % 97 == 0 && !a->is.def.flags)
        check_as_robot(a, b, truth, slack);
    SolidQuery query = {posed(a), posed(b), INFINITY};
    float guess[3];
    random_point(guess, random_below(2));
    query.direction = float3_at(guess);
    for (const NarrowPhase *set = narrow_phases(); set->name; set++) {
        SolidContact contact = set->distance(&query);
        char what[200];
        snprintf(what, sizeof what, "%s, case %d, %s against %s: %.9g for %.9g", set->name, number,
                 lw_kind_info(a->is.def.kind)->name, lw_kind_info(b->is.def.kind)->name, contact.distance, truth.high);
        double most = truth.high == 0 ? 0 : truth.high + ACCURACY;
        cr_assert(contact.distance <= most, "%s is too high", what);
        cr_assert(truth.low == 0 ? isfinite(contact.distance) : contact.distance >= truth.low - slack, "%s is too low",
                  what);
        check_witnesses(a, b, contact, what);
        check_verdict(set, query, fmax(most, 0), true, what);
        check_verdict(set, query, truth.low - slack, false, what);
    }
}

void check_pair(const TestSolid *a, const TestSolid *b, double truth)
{
    check_pair_within(a, b, (Range){truth, truth}, SOLID_SLACK);
}

Proofs sweep_proofs(const TestSolid *a, const TestSolid *end, const TestSolid *b, double chord_error, double reach)
{
    SolidQuery query = {posed(a), posed(b), (float)reach, true};
    SolidMotion motion = {posed(end).proxy, (float)chord_error};
    Proofs proofs = {true, false};
    for (const NarrowPhase *set = narrow_phases(); set->name; set++) {
        bool proved = set->sweep_bound(&query, &motion) >= query.reach;
        proofs = (Proofs){proofs.all && proved, proofs.any || proved};
    }
    return proofs;
}
