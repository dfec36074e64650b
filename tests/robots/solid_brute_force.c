/* The contract for solids by brute force. Two shapes are nearest where one of them has an edge, a vertex or an axis, or
 * where a round one faces a flat one. So their distance is the least that exact_distance finds from those places. */
#include "solid_case.h"

/* A sphere, a solid, a held object or an obstacle. */
typedef struct Thing {
    TestObstacle shape; /* without a pose */
    Motion pose;
    double radius; /* of a ball around the pose's origin that holds it */
    enum { OWN_SPHERE, OWN_SOLID, HELD_SPHERE, HELD_OBJECT, OBSTACLE } role;
    int link;   /* that carries it */
    int number; /* its shape's, or its slot */
    const char *name;
    const uint8_t *may_touch;
} Thing;

static Point corner_of(const TestObstacle *shape, int corner)
{
    Point at = point_at(shape->mesh.corners + 3 * corner);
    Point scale = shape->def.scale[0] != 0 ? point_at(shape->def.scale) : (Point){1, 1, 1};
    return (Point){at.x * scale.x, at.y * scale.y, at.z * scale.z};
}

static Thing thing_of(const TestObstacle *shape, Motion frame)
{
    const LwObstacleDef *def = &shape->def;
    Thing thing = {*shape, chained(frame, motion_at(def->pose)), .name = def->name};
    memset(thing.shape.def.pose, 0, sizeof def->pose);
    if (def->kind == LW_CUBOID)
        thing.shape.mesh = box_mesh(times(point_at(def->dims), -0.5), times(point_at(def->dims), 0.5));
    thing.radius = fmax(fmax(norm(point_at(def->base)), norm(point_at(def->tip))), norm(point_at(def->radii)));
    for (int corner = 0; corner < 3 * thing.shape.mesh.count; corner++)
        thing.radius = fmax(thing.radius, norm(corner_of(&thing.shape, corner)));
    for (int point = 0; point < shape->point_count; point++)
        thing.radius = fmax(thing.radius, norm(point_at(shape->points + 3 * point)));
    thing.radius += def->kind == LW_PLANE ? INFINITY : def->radius + def->height / 2;
    return thing;
}

/* ---- The distance between two things ---- */

static bool is_round(const Thing *thing)
{
    return thing->shape.def.kind == LW_CYLINDER || thing->shape.def.kind == LW_ELLIPSOID;
}

/* Of a cylinder or an ellipsoid, in its own frame. */
static Point support_point(const LwObstacleDef *def, Point way)
{
    if (def->kind == LW_CYLINDER) {
        double across = hypot(way.x, way.y) + 1e-300;
        return (Point){def->radius * way.x / across, def->radius * way.y / across, copysign(def->height / 2, way.z)};
    }
    Point r = point_at(def->radii), unit = {r.x * way.x, r.y * way.y, r.z * way.z};
    return times((Point){r.x * unit.x, r.y * unit.y, r.z * unit.z}, 1 / norm(unit));
}

/* Lowers *least to the distance from a segment, which is in the shape's frame. */
static void try_segment(const TestObstacle *shape, Point from, Point to, double *least)
{
    Point middle = between(from, to, 0.5);
    double half = norm(minus(to, from)) / 2, at_middle = exact_distance(shape, middle, middle).high;
    *least = fmin(*least, at_middle);
    if (half > 0 && *least > 0 && at_middle - half < *least)
        *least = fmin(*least, exact_distance(shape, from, to).high);
}

static void try_edges(const Thing *a, const Thing *b, double *least)
{
    Motion into = chained(inverse(b->pose), a->pose);
    for (int corner = 0; corner < 3 * a->shape.mesh.count; corner++) {
        Point from = moved(into, corner_of(&a->shape, corner));
        Point to = moved(into, corner_of(&a->shape, corner % 3 == 2 ? corner - 2 : corner + 1));
        if (norm(between(from, to, 0.5)) - norm(minus(to, from)) / 2 - b->radius<*least && * least> 0)
            try_segment(&b->shape, from, to, least);
    }
}

static void try_faces(const Thing *flat, const Thing *round, double *least)
{
    Motion into = chained(inverse(flat->pose), round->pose);
    for (int side = 0; side < (flat->shape.def.kind == LW_PLANE ? 2 : 2 * flat->shape.mesh.count); side++) {
        Point normal = {0, 0, 1};
        if (flat->shape.mesh.count) {
            Point first = corner_of(&flat->shape, side / 2 * 3);
            normal = cross(minus(corner_of(&flat->shape, side / 2 * 3 + 1), first),
                           minus(corner_of(&flat->shape, side / 2 * 3 + 2), first));
        }
        Point point =
            moved(into, support_point(&round->shape.def, turned(inverse(into), times(normal, side % 2 - 0.5))));
        try_segment(&flat->shape, point, point, least);
    }
}

static bool has_axis(const Thing *thing)
{
    return thing->shape.def.kind == LW_SPHERE || thing->shape.def.kind == LW_CAPSULE;
}

/* Signed, where `a` is a sphere. */
static double distance_between(const Thing *a, const Thing *b)
{
    Motion into = chained(inverse(b->pose), a->pose);
    const LwObstacleDef *def = &a->shape.def;
    double least = INFINITY;
    if (has_axis(a))
        return exact_distance(&b->shape, moved(into, point_at(def->base)), moved(into, point_at(def->tip))).high -
               def->radius;
    for (int i = 0; i < a->shape.point_count; i++) {
        Point point = moved(into, point_at(a->shape.points + 3 * i));
        try_segment(&b->shape, point, point, &least);
    }
    if (def->kind == LW_CLOUD)
        return least - def->radius;
    if (has_axis(b) || b->shape.def.kind == LW_CLOUD)
        return distance_between(b, a);
    cr_assert(!is_round(a) || !is_round(b));
    if (is_round(a) || is_round(b))
        try_faces(is_round(a) ? b : a, is_round(a) ? a : b, &least);
    try_edges(a, b, &least);
    try_edges(b, a, &least);
    return least;
}

/* ---- Who is checked against whom ---- */

static const LwRuleDef *rule_for(const SolidCase *solid_case, const char *a, const char *b)
{
    static const LwRuleDef none;
    for (const LwRuleDef *rule = solid_case->rules; a && rule < solid_case->rules + solid_case->rule_count; rule++) {
        bool same = !b || !rule->b
                        ? b == rule->b && !strcmp(rule->a, a)
                        : (!strcmp(rule->a, a) && !strcmp(rule->b, b)) || (!strcmp(rule->a, b) && !strcmp(rule->b, a));
        if (same)
            return rule;
    }
    return &none;
}

static bool is_own(const Thing *thing)
{
    return thing->role == OWN_SPHERE || thing->role == OWN_SOLID;
}

/* Without rules. `a` comes after `b` in the order of the roles. */
static bool is_checked(const SolidCase *solid_case, const Thing *a, const Thing *b)
{
    static const uint8_t touches_nothing[MOST_LINKS];
    const LwRobotBufferDef *input = &solid_case->base.input;
    if (a->role == OBSTACLE) {
        uint32_t mask = input->sphere_mask && b->role != HELD_OBJECT ? input->sphere_mask[b->number] : UINT32_MAX;
        return mask & (a->shape.def.groups ? a->shape.def.groups : UINT32_MAX) &&
               !(solid_case->spheres_for_world && b->role == OWN_SOLID);
    }
    if (solid_case->spheres_for_world && b->role == OWN_SPHERE)
        return false;
    Ball first = {.link = a->link, .may_touch = a->role == HELD_OBJECT ? touches_nothing : a->may_touch};
    Ball second = {.link = b->link, .may_touch = b->may_touch};
    for (int i = 0; is_own(b) && i < a->shape.def.touch_link_count; i++)
        if (!strcmp(a->shape.def.touch_links[i], b->name))
            return false;
    return exact_is_checked(solid_case->base.test_robot, &first, &second);
}

/* What is taken off the pair's distance; negative if the pair is not checked. */
static double margin_between(const SolidCase *solid_case, const Thing *a, const Thing *b)
{
    const LwRuleDef *pair = rule_for(solid_case, b->name ? a->name : NULL, b->name);
    if (pair->verdict == LW_RULE_ALLOW || (pair->verdict != LW_RULE_FORBID && !is_checked(solid_case, a, b)))
        return -1;
    if (a->role != OBSTACLE)
        return pair->margin;
    const char *link = solid_case->base.test_robot->parts[b->link].def.name;
    return pair->margin + a->shape.def.padding +
           (b->role == HELD_OBJECT ? b->shape.def.padding : rule_for(solid_case, link, NULL)->padding);
}

/* In the order of their roles. */
static int list_things(const SolidCase *solid_case, int32_t env, const Configuration *configuration, Thing *things)
{
    static Ball balls[MOST_BALLS];
    const RobotCase *base = &solid_case->base;
    const TestRobot *test_robot = base->test_robot;
    Motion links[MOST_LINKS];
    exact_links(base, env, configuration, links);
    int ball_count = exact_balls(base, env, configuration, balls), count = 0;
    for (int number = 0; number < ball_count + solid_case->solid_count; number++) {
        int solid = number - test_robot->sphere_count;
        Thing thing;
        if (solid >= 0 && solid < solid_case->solid_count) {
            thing = thing_of(&solid_case->solids[solid].shape, links[solid_case->solids[solid].link]);
            thing.role = OWN_SOLID, thing.link = solid_case->solids[solid].link;
        } else {
            const Ball *ball = balls + (solid < 0 ? number : number - solid_case->solid_count);
            TestObstacle sphere = {{.kind = LW_SPHERE, .radius = (float)ball->radius}};
            thing = thing_of(&sphere, (Motion){ball->centre, 1});
            thing.role = solid < 0 ? OWN_SPHERE : HELD_SPHERE, thing.link = ball->link;
            thing.may_touch = ball->may_touch;
        }
        thing.number = number;
        thing.name = is_own(&thing) ? test_robot->parts[thing.link].def.name : NULL;
        if (thing.shape.def.radius >= 0)
            things[count++] = thing;
    }
    for (int i = 0; i < 2 * base->scene.count; i++) {
        const TestObstacle *obstacle = base->scene.obstacles + i % base->scene.count;
        bool held = obstacle->def.link != NULL;
        if (held != (i < base->scene.count) ||
            !exact_meets(obstacle, env, UINT32_MAX, base->input.enable_obs_env, base->input.enable_env_count,
                         base->input.enable_slot_count))
            continue;
        int link = 0;
        while (held && strcmp(test_robot->parts[link].def.name, obstacle->def.link) != 0)
            link++;
        Thing *thing = things + count++;
        *thing = thing_of(obstacle, held ? links[link] : (Motion){.w = 1});
        thing->role = held ? HELD_OBJECT : OBSTACLE, thing->link = link, thing->number = obstacle->slot;
    }
    return count;
}

static ExactPair pair_of(const SolidCase *solid_case, const Thing *a, const Thing *b, double margin)
{
    ExactPair pair = {.obstacle = a->role == OBSTACLE ? a->number : -1};
    for (int side = 0; side < 2; side++) {
        const Thing *thing = side ? a : b;
        pair.links[side] = thing->role == OBSTACLE      ? -1
                           : thing->role == HELD_OBJECT ? solid_case->base.test_robot->link_count + thing->number
                                                        : thing->link;
        pair.shapes[side] = thing->role >= HELD_OBJECT ? -1 : thing->number;
    }
    bool a_is_sphere = a->role == OWN_SPHERE || a->role == HELD_SPHERE;
    double distance = a_is_sphere ? distance_between(a, b) : distance_between(b, a);
    bool has_depth = a_is_sphere || b->role == OWN_SPHERE || b->role == HELD_SPHERE;
    pair.distance = has_depth || distance > 1e-6 ? (Range){distance - margin, distance - margin}
                                                 : (Range){-INFINITY, 1e-6 - margin};
    return pair;
}

void exact_pairs(const SolidCase *solid_case, int32_t env, const Configuration *configuration, double reach,
                 ExactPairs *found)
{
    static Thing things[128];
    int count = list_things(solid_case, env, configuration, things);
    double nearest[2] = {INFINITY, INFINITY};
    found->count = 0;
    for (const Thing *a = things; a < things + count; a++) {
        for (const Thing *b = things; b < a && b->role != OBSTACLE; b++) {
            double margin = margin_between(solid_case, a, b), *least = nearest + (a->role != OBSTACLE);
            double bound = norm(minus(a->pose.shift, b->pose.shift)) - a->radius - b->radius - margin;
            if (margin < 0 || bound > fmax(reach, *least))
                continue;
            cr_assert(found->count < MOST_PAIRS);
            found->pairs[found->count] = pair_of(solid_case, a, b, margin);
            *least = fmin(*least, found->pairs[found->count++].distance.high);
        }
    }
}

const ExactPair *pair_named(const ExactPairs *pairs, const int32_t links[2], const int32_t shapes[2], int obstacle)
{
    for (const ExactPair *pair = pairs->pairs; pair < pairs->pairs + pairs->count; pair++)
        for (int first = 0; first < 2; first++)
            if (pair->obstacle == obstacle && pair->links[first] == links[0] && pair->links[1 - first] == links[1] &&
                pair->shapes[first] == shapes[0] && pair->shapes[1 - first] == shapes[1])
                return pair;
    return NULL;
}
