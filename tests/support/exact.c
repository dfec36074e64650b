#include "support/exact.h"

static Range exactly(double value)
{
    return (Range){value, value};
}

static double clamped(double value, double low, double high)
{
    return value < low ? low : value > high ? high : value;
}

static double to_segment(Point point, Point a, Point b)
{
    Point along = minus(b, a);
    double squared = dot(along, along);
    return norm(minus(point, between(a, b, squared > 0 ? clamped(dot(minus(point, a), along) / squared, 0, 1) : 0)));
}

typedef double Field(const void *shape, Point point);

/* Golden-section search. */
static double convex_least(Field *field, const void *shape, Point from, Point to)
{
    if (norm(minus(to, from)) == 0)
        return field(shape, from);
    const double golden = (sqrt(5) - 1) / 2;
    double low = 0, high = 1;
    double left = field(shape, between(from, to, 1 - golden)), right = field(shape, between(from, to, golden));
    while (high - low > 1e-9) {
        if (left < right) {
            high = low + golden * (high - low);
            right = left;
            left = field(shape, between(from, to, high - golden * (high - low)));
        } else {
            low = high - golden * (high - low);
            left = right;
            right = field(shape, between(from, to, low + golden * (high - low)));
        }
    }
    return fmin(left, right);
}

/* ---- Primitives ---- */

/* From how far a point is beyond each pair of faces. */
static double to_slabs(double a, double b, double c)
{
    double most = fmax(a, fmax(b, c));
    return most <= 0 ? most : norm((Point){fmax(a, 0), fmax(b, 0), fmax(c, 0)});
}

/* The nearest point is x[i] = r[i]^2 p[i] / (r[i]^2 + t), for the t above -(least r)^2 that puts it on the surface.
 * Bisection finds t. If there is none, the point is in the plane across the shortest axis and the nearest point is not.
 */
static double to_ellipsoid(const float radii[3], Point point)
{
    const double p[3] = {fabs(point.x), fabs(point.y), fabs(point.z)}, r[3] = {radii[0], radii[1], radii[2]};
    const double least = fmin(r[0], fmin(r[1], r[2]));
    double low = 1e-100, high = 2 * norm(point_at(radii)) * norm(point) + low, level = 0, squared = 0, own_level = 0;
    for (int halving = 0; halving <= 56; halving++) { /* of the logarithm of t + least^2 */
        double middle = halving < 56 ? sqrt(low * high) : high;
        level = squared = own_level = 0;
        for (int i = 0; i < 3; i++) {
            double x = r[i] * r[i] * p[i] / ((r[i] - least) * (r[i] + least) + middle);
            level += x * x / (r[i] * r[i]);
            own_level += p[i] * p[i] / (r[i] * r[i]);
            squared += (x - p[i]) * (x - p[i]);
        }
        *(level > 1 ? &low : &high) = middle;
    }
    double off_plane_squared = level < 1 - 1e-12 ? least * least * (1 - level) : 0;
    return copysign(sqrt(squared + off_plane_squared), own_level - 1);
}

static double to_primitive(const void *shape, Point point)
{
    const LwObstacleDef *def = shape;
    switch (def->kind) {
    case LW_CUBOID:
        return to_slabs(fabs(point.x) - def->dims[0] / 2, fabs(point.y) - def->dims[1] / 2,
                        fabs(point.z) - def->dims[2] / 2);
    case LW_SPHERE:
        return norm(point) - def->radius;
    case LW_CAPSULE:
        return to_segment(point, point_at(def->base), point_at(def->tip)) - def->radius;
    case LW_CYLINDER:
        return to_slabs(norm((Point){point.x, point.y, 0}) - def->radius, fabs(point.z) - def->height / 2, -INFINITY);
    case LW_ELLIPSOID:
        return to_ellipsoid(def->radii, point);
    default:
        return point.z;
    }
}

/* ---- Meshes ---- */

static void corners_of(const TestObstacle *obstacle, int triangle, Point corners[3])
{
    Point scale = obstacle->def.scale[0] != 0 ? point_at(obstacle->def.scale) : (Point){1, 1, 1};
    for (int i = 0; i < 3; i++) {
        Point at = point_at(obstacle->mesh.corners + 9 * triangle + 3 * i);
        corners[i] = (Point){at.x * scale.x, at.y * scale.y, at.z * scale.z};
    }
}

static double to_triangle(const void *shape, Point point)
{
    const Point *corner = shape;
    Point normal = cross(minus(corner[1], corner[0]), minus(corner[2], corner[0]));
    bool over = dot(normal, normal) > 0;
    double to_edges = INFINITY;
    for (int i = 0; i < 3; i++) {
        Point a = corner[i], b = corner[(i + 1) % 3];
        if (over && dot(cross(minus(b, a), minus(point, a)), normal) >= 0)
            continue;
        over = false;
        to_edges = fmin(to_edges, to_segment(point, a, b));
    }
    return over ? fabs(dot(minus(point, corner[0]), normal)) / norm(normal) : to_edges;
}

static double to_surface(const TestObstacle *obstacle, Point from, Point to)
{
    double least = INFINITY, half = norm(minus(to, from)) / 2;
    /* The first pass finds a bound, and the second searches the triangles that might beat it. */
    for (int pass = 0; pass < (half > 0 ? 2 : 1); pass++)
        for (int i = 0; i < obstacle->mesh.count; i++) {
            Point corners[3];
            corners_of(obstacle, i, corners);
            double from_middle = to_triangle(corners, between(from, to, 0.5));
            bool search = pass && from_middle - half < least;
            least = fmin(least, search ? convex_least(to_triangle, corners, from, to) : from_middle);
        }
    return least;
}

/* Of a triangle as seen from the origin, by Van Oosterom and Strackee's formula. */
static double half_solid_angle(const Point at[3])
{
    double a = norm(at[0]), b = norm(at[1]), c = norm(at[2]);
    return atan2(dot(at[0], cross(at[1], at[2])),
                 a * b * c + dot(at[0], at[1]) * c + dot(at[1], at[2]) * a + dot(at[2], at[0]) * b);
}

bool exact_is_inside(const LwMeshInfo *mesh, Point point)
{
    double half_angles = 0;
    for (int64_t face = 0; face < mesh->face_count; face++) {
        Point at[3];
        for (int corner = 0; corner < 3; corner++)
            at[corner] = minus(point_at(mesh->vertices + 3 * (ptrdiff_t)mesh->faces[3 * face + corner]), point);
        half_angles += half_solid_angle(at);
    }
    return fabs(half_angles) > M_PI;
}

/* Positive inside and negative outside: the winding number's magnitude, by solid angles, less a half. */
static double insideness(const TestObstacle *obstacle, Point point)
{
    if (obstacle->def.flags & LW_OBSTACLE_NOT_SOLID)
        return -1;
    double half_angles = 0;
    int sides = 0; /* on which the point has a corner; all six means that it is in the bounding box */
    for (int i = 0; i < obstacle->mesh.count; i++) {
        Point at[3];
        corners_of(obstacle, i, at);
        for (int k = 0; k < 3; k++) {
            Point to = at[k] = minus(at[k], point);
            sides |= (to.x <= 0) | (to.x >= 0) << 1 | (to.y <= 0) << 2 | (to.y >= 0) << 3 | (to.z <= 0) << 4 |
                     (to.z >= 0) << 5;
        }
        half_angles += half_solid_angle(at);
    }
    return sides == 63 ? fabs(half_angles) / (2 * M_PI) - 0.5 : -1;
}

static Range to_mesh_at(const TestObstacle *obstacle, Point point)
{
    const double undecided = 1e-4;
    double distance = to_surface(obstacle, point, point), inside = insideness(obstacle, point);
    return (Range){inside > -undecided ? -distance : distance, inside > undecided ? -distance : distance};
}

static Range to_mesh(const TestObstacle *obstacle, Point from, Point to)
{
    Range start = to_mesh_at(obstacle, from);
    double length = norm(minus(to, from));
    if (length == 0)
        return start;
    Range ends = least_of(start, to_mesh_at(obstacle, to));
    double surface = to_surface(obstacle, from, to);
    if (ends.low > 0 && surface > 1e-6)
        return exactly(surface);
    if (obstacle->def.flags & LW_OBSTACLE_NOT_SOLID)
        return (Range){0, 1e-6};
    enum { SAMPLES = 16 };
    double deepest = fmin(ends.low, 0);
    for (int i = 1; i < SAMPLES; i++)
        deepest = fmin(deepest, to_mesh_at(obstacle, between(from, to, (double)i / SAMPLES)).low);
    return (Range){deepest - length / (2 * SAMPLES), fmin(ends.high, surface)};
}

/* A point is in a hull if no face parts it from the mean of the corners. A flat hull holds nothing. */
static double to_hull(const void *shape, Point point)
{
    const TestObstacle *obstacle = shape;
    Point mean = {0, 0, 0}, at[3];
    for (int i = 0; i < obstacle->mesh.count; i++) {
        corners_of(obstacle, i, at);
        mean = between(mean, times(plus(at[0], plus(at[1], at[2])), 1.0 / 3), 1.0 / (i + 1));
    }
    int same_side = 0, other_side = 0;
    for (int i = 0; i < obstacle->mesh.count; i++) {
        corners_of(obstacle, i, at);
        Point normal = cross(minus(at[1], at[0]), minus(at[2], at[0]));
        double mean_side = dot(normal, minus(mean, at[0]));
        if (fabs(mean_side) > 1e-12 * norm(normal))
            ++*(mean_side * dot(normal, minus(point, at[0])) > 0 ? &same_side : &other_side);
    }
    return to_surface(obstacle, point, point) * (same_side && !other_side ? -1 : 1);
}

/* ---- Voxel fields and clouds ---- */

static double cell_value(const LwVoxelsDef *grid, const int at[3])
{
    float value = ((const float *)grid->values->values)[(at[0] * grid->ny + at[1]) * grid->nz + at[2]];
    bool given = grid->unobserved != 0 || grid->flags & LW_VOXELS_UNOBSERVED_GIVEN;
    return !isnan(value) ? value : given ? grid->unobserved : -grid->voxel_size;
}

static double to_voxels_at(const LwVoxelsDef *grid, Point point)
{
    const int cells[] = {grid->nx, grid->ny, grid->nz};
    double place[] = {point.x, point.y, point.z}, beyond = 0, value = 0;
    for (int axis = 0; axis < 3; axis++) {
        double free = place[axis] / grid->voxel_size + 0.5 * (cells[axis] - 1);
        place[axis] = clamped(free, 0, cells[axis] - 1);
        beyond += (free - place[axis]) * (free - place[axis]);
    }
    for (int corner = 0; corner < 8; corner++) {
        double weight = 1;
        int at[3];
        for (int axis = 0; axis < 3; axis++) {
            at[axis] = (int)place[axis] + (corner >> axis & 1);
            weight *= at[axis] < cells[axis] ? 1 - fabs(place[axis] - at[axis]) : 0;
        }
        if (weight > 0)
            value += weight * cell_value(grid, at);
    }
    beyond = sqrt(beyond) * grid->voxel_size;
    return value > 0 ? sqrt(beyond * beyond + value * value) : beyond + value;
}

/* The least sample is no lower than the truth, and the largest step between two says how much higher. */
static Range to_voxels(const LwVoxelsDef *grid, Point from, Point to)
{
    int samples = (int)ceil(24 * norm(minus(to, from)) / grid->voxel_size);
    double least = to_voxels_at(grid, from), previous = least, step = 0;
    for (int i = 1; i <= samples; i++) {
        double value = to_voxels_at(grid, between(from, to, (double)i / samples));
        least = fmin(least, value);
        step = fmax(step, fabs(value - previous));
        previous = value;
    }
    return (Range){samples ? least - step - grid->voxel_size / 4 : least, least};
}

static double to_cloud(const TestObstacle *obstacle, Point from, Point to)
{
    double least = INFINITY;
    for (int i = 0; i < obstacle->point_count; i++) {
        double distance = to_segment(point_at(obstacle->points + 3 * i), from, to);
        least = distance < least ? distance : least; /* which passes over a NaN */
    }
    return least - obstacle->def.radius;
}

Range exact_distance(const TestObstacle *obstacle, Point from, Point to)
{
    Motion into = inverse(motion_at(obstacle->def.pose));
    bool still = norm(minus(to, from)) == 0;
    from = moved(into, from);
    to = still ? from : moved(into, to);
    switch (obstacle->def.kind) {
    case LW_MESH:
        return to_mesh(obstacle, from, to);
    case LW_CONVEX_HULL:
        return obstacle->def.flags & LW_OBSTACLE_NOT_SOLID ? to_mesh(obstacle, from, to)
                                                           : exactly(convex_least(to_hull, obstacle, from, to));
    case LW_VOXELS:
        return to_voxels(&obstacle->grid, from, to);
    case LW_CLOUD:
        return exactly(to_cloud(obstacle, from, to));
    default:
        return exactly(convex_least(to_primitive, &obstacle->def, from, to));
    }
}

double exact_hinge(double clearance, double activation)
{
    double depth = activation - clearance;
    return depth <= 0 ? 0 : depth <= activation ? depth * depth / (2 * activation) : depth - activation / 2;
}

bool exact_meets(const TestObstacle *obstacle, int32_t env, uint32_t mask, const uint8_t *switches, int32_t switch_envs,
                 int32_t switch_slots)
{
    if (obstacle->env != env || obstacle->def.flags & LW_OBSTACLE_DISABLED)
        return false;
    if (switches && env < switch_envs && obstacle->slot < switch_slots &&
        !switches[env * switch_slots + obstacle->slot])
        return false;
    return mask & (obstacle->def.groups ? obstacle->def.groups : UINT32_MAX);
}
