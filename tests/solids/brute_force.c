#include "solids/brute_force.h"

typedef struct Triangle {
    Point at[3];
} Triangle;

/* A solid's surface as triangles in the world, grown by a radius. A point or a segment is a triangle of no area. */
typedef struct Skin {
    Triangle *triangles;
    int count;
    double radius;
} Skin;

static Point stretched(Point point, Point factors)
{
    return (Point){point.x * factors.x, point.y * factors.y, point.z * factors.z};
}

Point exact_corner(const TestObstacle *solid, int corner)
{
    Point scale = solid->def.scale[0] != 0 ? point_at(solid->def.scale) : (Point){1, 1, 1};
    return moved(motion_at(solid->def.pose), stretched(point_at(solid->mesh.corners + 3 * corner), scale));
}

/* It has no triangles for a cylinder, an ellipsoid or a plane. The caller frees them. */
static Skin skin_of(const TestObstacle *solid)
{
    static Triangles unit_box;
    if (!unit_box.count)
        unit_box = cube_mesh(0.5);
    TestObstacle meshed = *solid;
    const LwObstacleDef *def = &solid->def;
    if (def->kind == LW_CUBOID) {
        meshed.mesh = unit_box;
        memcpy(meshed.def.scale, def->dims, sizeof def->dims);
    }
    bool is_segment = def->kind == LW_SPHERE || def->kind == LW_CAPSULE;
    Skin skin = {NULL, meshed.mesh.count + solid->point_count + is_segment, def->radius};
    skin.triangles = calloc((size_t)skin.count + 1, sizeof(Triangle));
    Motion pose = motion_at(def->pose);
    for (int i = 0; i < 3 * skin.count; i++)
        skin.triangles[i / 3].at[i % 3] = is_segment           ? moved(pose, point_at(i ? def->tip : def->base))
                                          : solid->point_count ? moved(pose, point_at(solid->points + i / 3 * 3))
                                                               : exact_corner(&meshed, i);
    return skin;
}

static double point_to_segment(Point point, Point from, Point to)
{
    Point along = minus(to, from);
    double share = dot(minus(point, from), along) / (dot(along, along) + 1e-300);
    return norm(minus(point, between(from, to, fmin(fmax(share, 0), 1))));
}

/* Infinite unless the lines are nearest within both segments. */
static double across_segments(Point a_from, Point a_to, Point b_from, Point b_to)
{
    Point a = minus(a_to, a_from), b = minus(b_to, b_from), apart = minus(b_from, a_from), normal = cross(a, b);
    double on_a = dot(cross(apart, b), normal) / dot(normal, normal);
    double on_b = dot(cross(apart, a), normal) / dot(normal, normal);
    bool within = on_a >= 0 && on_a <= 1 && on_b >= 0 && on_b <= 1;
    return within ? norm(minus(between(a_from, a_to, on_a), between(b_from, b_to, on_b))) : INFINITY;
}

static bool is_over(const Triangle *triangle, Point normal, Point point)
{
    for (int i = 0; i < 3; i++)
        if (!(dot(cross(minus(triangle->at[(i + 1) % 3], triangle->at[i]), minus(point, triangle->at[i])), normal) > 0))
            return false;
    return true;
}

static double edges_to_triangle(const Triangle *edges, const Triangle *triangle)
{
    const Point *at = triangle->at;
    Point normal = unit(cross(minus(at[1], at[0]), minus(at[2], at[0])));
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        Point from = edges->at[i], to = edges->at[(i + 1) % 3];
        double height = dot(minus(from, at[0]), normal), next_height = dot(minus(to, at[0]), normal);
        if (height * next_height < 0 && is_over(triangle, normal, between(from, to, height / (height - next_height))))
            return 0;
        if (is_over(triangle, normal, from))
            least = fmin(least, fabs(height));
        for (int j = 0; j < 3; j++)
            least = fmin(least, fmin(point_to_segment(from, at[j], at[(j + 1) % 3]),
                                     across_segments(from, to, at[j], at[(j + 1) % 3])));
    }
    return least;
}

/* Ternary search over parallel segments across the triangle. The distance to a convex solid is convex. */
static double triangle_to_convex(const Triangle *triangle, const TestObstacle *solid)
{
    const Point *at = triangle->at;
    double low = 0, high = 1, least = INFINITY;
    for (int step = 0; step < 24 && least > 0; step++) {
        double shares[2] = {0.51 * low + 0.49 * high, 0.49 * low + 0.51 * high}, distances[2];
        for (int i = 0; i < 2; i++)
            distances[i] =
                exact_distance(solid, between(at[0], at[1], shares[i]), between(at[0], at[2], shares[i])).low;
        *(distances[0] < distances[1] ? &high : &low) = shares[distances[0] < distances[1]];
        least = fmin(least, fmin(distances[0], distances[1]));
    }
    return least;
}

/* The gap between a triangle and a convex solid along the way out of the solid, near the triangle's middle. */
static double gap_at_least(const Triangle *triangle, const TestObstacle *solid)
{
    const double step = 1e-6;
    Point middle = times(plus(triangle->at[0], plus(triangle->at[1], triangle->at[2])), 1.0 / 3), slope;
    Point beside[3] = {plus(middle, (Point){step, 0, 0}), plus(middle, (Point){0, step, 0}),
                       plus(middle, (Point){0, 0, step})};
    double here = exact_distance(solid, middle, middle).low;
    slope = unit((Point){exact_distance(solid, beside[0], beside[0]).low - here,
                         exact_distance(solid, beside[1], beside[1]).low - here,
                         exact_distance(solid, beside[2], beside[2]).low - here});
    double lowest = fmin(dot(slope, triangle->at[0]), fmin(dot(slope, triangle->at[1]), dot(slope, triangle->at[2])));
    return lowest - dot(slope, exact_support(solid, slope));
}

static double skin_to_round(Skin skin, const TestObstacle *solid)
{
    double least = INFINITY;
    for (int i = 0; i < 3 * skin.count; i++)
        least =
            fmin(least, exact_distance(solid, skin.triangles[i / 3].at[i % 3], skin.triangles[i / 3].at[i % 3]).low);
    for (int i = 0; i < skin.count && least > 0 && solid->def.kind != LW_PLANE; i++)
        if (!(gap_at_least(skin.triangles + i, solid) >= least))
            least = fmin(least, triangle_to_convex(skin.triangles + i, solid));
    return least - skin.radius;
}

static double reach_from_first(const Triangle *triangle)
{
    return fmax(norm(minus(triangle->at[1], triangle->at[0])), norm(minus(triangle->at[2], triangle->at[0])));
}

static double skin_to_skin(Skin a, Skin b)
{
    double least = INFINITY;
    for (const Triangle *one = a.triangles; one < a.triangles + a.count && least > 0; one++)
        for (const Triangle *other = b.triangles; other < b.triangles + b.count; other++)
            if (norm(minus(one->at[0], other->at[0])) - reach_from_first(one) - reach_from_first(other) < least)
                least = fmin(least, fmin(edges_to_triangle(one, other), edges_to_triangle(other, one)));
    return least - a.radius - b.radius;
}

/* The faces of a hull that is nearly a line do not show what is inside it, but its extent does. */
static bool holds(const TestObstacle *solid, Point point)
{
    double distance = exact_distance(solid, point, point).high;
    const Point axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0, -1, 0}, {0, 0, -1}};
    for (int i = 0; i < LENGTH(axes) && distance < 0 && solid->def.kind == LW_CONVEX_HULL; i++)
        if (dot(axes[i], minus(point, exact_support(solid, axes[i]))) > distance + 1e-9)
            return false;
    return distance < 0;
}

/* No test has a piece of under four triangles beside other pieces. */
static bool has_a_piece_inside(const TestObstacle *inner, Skin skin, const TestObstacle *outer)
{
    for (int i = 0; i < skin.count; i += inner->def.kind == LW_CLOUD ? 1 : inner->def.kind == LW_MESH ? 4 : skin.count)
        if (holds(outer, skin.triangles[i].at[0]))
            return true;
    return !skin.count && holds(outer, point_at(inner->def.pose));
}

double exact_gap(const TestObstacle *a, const TestObstacle *b)
{
    Skin a_skin = skin_of(a), b_skin = skin_of(b);
    cr_assert(a_skin.count || b_skin.count);
    double gap = !a_skin.count   ? skin_to_round(b_skin, a)
                 : !b_skin.count ? skin_to_round(a_skin, b)
                                 : skin_to_skin(a_skin, b_skin);
    bool inside = gap > 0 && (has_a_piece_inside(a, a_skin, b) || has_a_piece_inside(b, b_skin, a));
    free(a_skin.triangles);
    free(b_skin.triangles);
    return inside ? 0 : fmax(gap, 0);
}

Point exact_support(const TestObstacle *solid, Point direction)
{
    const LwObstacleDef *def = &solid->def;
    Motion pose = motion_at(def->pose);
    Point way = turned(inverse(pose), direction);
    if (def->kind == LW_ELLIPSOID)
        return moved(pose, stretched(unit(stretched(way, point_at(def->radii))), point_at(def->radii)));
    if (def->kind == LW_CYLINDER) {
        double outward = def->radius / (hypot(way.x, way.y) + 1e-300);
        return moved(pose, (Point){outward * way.x, outward * way.y, copysign(def->height / 2, way.z)});
    }
    Skin skin = skin_of(solid);
    Point best = skin.triangles[0].at[0];
    for (int i = 0; i < 3 * skin.count; i++)
        best =
            dot(minus(skin.triangles[i / 3].at[i % 3], best), direction) > 0 ? skin.triangles[i / 3].at[i % 3] : best;
    free(skin.triangles);
    return plus(best, times(direction, skin.radius));
}
