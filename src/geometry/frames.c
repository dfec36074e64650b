/* The frames of a BVH's triangles and boxes. */
#include "geometry/bvh.h"
#include "geometry/double3.h"

// clang-format off
static inline Double3 widen(Quad v) { return (Double3){v[0], v[1], v[2]}; }
static inline Double3 scaled(Double3 v, double factor) { return (Double3){v.x * factor, v.y * factor, v.z * factor}; }
static inline Double3 step(Double3 from, Double3 way, double amount) { return (Double3){from.x + way.x * amount, from.y + way.y * amount, from.z + way.z * amount}; }
// clang-format on

static Frame frame_of(Double3 origin, Double3 x, Double3 y)
{
    Double3 z = double3_cross(x, y);
    return (Frame){{origin.x, origin.y, origin.z}, {{x.x, x.y, x.z}, {y.x, y.y, y.z}, {z.x, z.y, z.z}}, {0.0}};
}

Frame triangle_frame(const Triangle *triangle)
{
    Double3 corners[3] = {widen(triangle->corners[0]), widen(triangle->corners[1]), widen(triangle->corners[2])};
    Double3 x = {1.0, 0.0, 0.0};
    double longest = 0.0;
    int base = 0;
    for (int i = 0; i < 3; i++) {
        Double3 edge = step(corners[(i + 1) % 3], corners[i], -1.0);
        if (double3_dot(edge, edge) > longest) {
            longest = double3_dot(edge, edge);
            x = edge;
            base = i;
        }
    }
    double length = sqrt(longest);
    x = length > 0.0 ? scaled(x, 1.0 / length) : x;
    Double3 to_apex = step(corners[(base + 2) % 3], corners[base], -1.0);
    double foot = double3_dot(to_apex, x);
    Double3 y = step(to_apex, x, -foot);
    double height = sqrt(double3_dot(y, y));
    if (height > 1e-8 * length) {
        y = scaled(y, 1.0 / height);
    } else { /* a segment or a point: any perpendicular will do */
        y = double3_cross(x, fabs(x.x) < 0.5 ? (Double3){1.0, 0.0, 0.0} : (Double3){0.0, 1.0, 0.0});
        y = scaled(y, 1.0 / sqrt(double3_dot(y, y)));
    }
    Frame frame = frame_of(step(corners[base], x, foot), x, y);
    frame.size[0] = foot > 0.0 ? foot : 0.0;
    frame.size[1] = length > foot ? length - foot : 0.0;
    frame.size[2] = height;
    return frame;
}

/* Jacobi rotations; the axes stay orthonormal however far they get. */
static void diagonalise(double spread[3][3], double axes[3][3])
{
    for (int round = 0; round < 7; round++) {
        int p = round % 3, q = (p + 1) % 3, r = (p + 2) % 3;
        double gap = spread[q][q] - spread[p][p], off = spread[p][q];
        if (fabs(off) <= 1e-6 * fabs(gap))
            continue;
        double t = 2.0 * off / (gap + copysign(sqrt(gap * gap + 4.0 * off * off), gap));
        double c = 1.0 / sqrt(1.0 + t * t), s = t * c, rp = spread[r][p], rq = spread[r][q];
        spread[p][p] -= t * off;
        spread[q][q] += t * off;
        spread[p][q] = spread[q][p] = 0.0;
        spread[r][p] = spread[p][r] = c * rp - s * rq;
        spread[r][q] = spread[q][r] = s * rp + c * rq;
        for (int i = 0; i < 3; i++) {
            double a = axes[p][i], b = axes[q][i];
            axes[p][i] = c * a - s * b;
            axes[q][i] = s * a + c * b;
        }
    }
}

/* Enough to find a good direction; the extents are then measured on all. */
enum { SAMPLED_TRIANGLES = 48 };

static Frame principal_frame(const Triangle *triangles, size_t count, size_t stride)
{
    Quad sum = {0.0f}, products[3] = {{0.0f}};
    float points = 0.0f;
    for (size_t i = 0; i < count; i += stride) {
        for (int corner = 0; corner < 3; corner++) {
            Quad v = triangles[i].corners[corner] - triangles->corners[0];
            sum += v;
            points += 1.0f;
            for (int row = 0; row < 3; row++)
                products[row] += v * v[row];
        }
    }
    double spread[3][3];
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 3; column++)
            spread[row][column] = products[row][column] - (double)sum[row] * sum[column] / points;
    Frame frame = {.axes = {{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}}};
    diagonalise(spread, frame.axes);
    return frame;
}

static const Triangle *longest_triangle(const Triangle *triangles, size_t count, size_t stride)
{
    const Triangle *longest = triangles;
    float most = 0.0f;
    for (size_t i = 0; i < count; i += stride) {
        const Quad *v = triangles[i].corners;
        Quad squares = (v[1] - v[0]) * (v[1] - v[0]) + (v[2] - v[1]) * (v[2] - v[1]) + (v[0] - v[2]) * (v[0] - v[2]);
        float size = squares[0] + squares[1] + squares[2];
        longest = size > most ? triangles + i : longest;
        most = larger(size, most);
    }
    return longest;
}

/* Sets the origin and the sizes. Returns how large the box is to a point some way off. */
static float fit(Frame *frame, const Triangle *triangles, size_t count, size_t stride)
{
    Quad columns[3], low = lanes_of(INFINITY), high = -low, farthest = {0.0f};
    for (int i = 0; i < 3; i++)
        columns[i] = (Quad){(float)frame->axes[0][i], (float)frame->axes[1][i], (float)frame->axes[2][i], 0.0f};
    for (size_t i = 0; i < count; i += stride) {
#pragma GCC unroll 3
        for (int corner = 0; corner < 3; corner++) {
            Quad v = triangles[i].corners[corner], local = columns[0] * v[0] + columns[1] * v[1] + columns[2] * v[2];
            low = lanes_min(low, local);
            high = lanes_max(high, local);
        }
    }
    farthest = lanes_max(lanes_abs(low), lanes_abs(high));
    /* Covers the rounding above, and that of the kernels' own projection. */
    Quad size = 0.5f * (high - low) + 3e-7f * (farthest[0] + farthest[1] + farthest[2]), middle = 0.5f * (high + low);
    for (int i = 0; i < 3; i++) {
        frame->size[i] = size[i];
        frame->origin[i] =
            frame->axes[0][i] * middle[0] + frame->axes[1][i] * middle[1] + frame->axes[2][i] * middle[2];
    }
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

Frame box_frame(const Triangle *triangles, size_t count)
{
    size_t stride = count / SAMPLED_TRIANGLES + 1;
    Frame candidates[] = {{.axes = {{1.0, 0.0, 0.0}, {0.0, 1.0, 0.0}, {0.0, 0.0, 1.0}}},
                          principal_frame(triangles, count, stride),
                          triangle_frame(longest_triangle(triangles, count, stride))};
    Frame *best = candidates;
    float least = INFINITY;
    for (Frame *frame = candidates; frame < candidates + COUNT_OF(candidates); frame++) {
        float size = fit(frame, triangles, count, stride);
        best = size < least ? frame : best;
        least = smaller(size, least);
    }
    if (stride > 1)
        fit(best, triangles, count, 1);
    return *best;
}
