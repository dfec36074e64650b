/* A cloud's BVH. The points are sorted along a Morton curve, which makes every cut a search for one bit.
 * While it is built, a point's fourth float holds its place on the curve. */
#include "geometry/cloud.h"

enum { AXIS_BITS = 7, DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };
static_assert(3 * AXIS_BITS <= 2 * DIGIT_BITS, "two passes must sort a whole key");

typedef struct Range {
    uint32_t first, count;
} Range;

typedef struct Builder {
    Quad *points, *spare;
    CloudNodes *nodes;
} Builder;

static inline uint32_t key_of(Quad point)
{
    return (uint32_t)((Ints)point)[3];
}

/* Two passes of a radix sort. Returns false, having done nothing, if all the points are at one place. */
static bool sort_along_curve(Quad *points, Quad *spare, uint32_t count)
{
    Aabb box = points_box(points, count);
    float extent = float3_largest(aabb_size(box));
    if (extent < 1e-30f)
        return false;
    Quad low = {box.low.x, box.low.y, box.low.z, 0.0f};
    float scale = ((1 << AXIS_BITS) - 0.01f) / extent;
    uint32_t starts[2][DIGITS] = {{0}};
    for (uint32_t i = 0; i < count; i++) {
        Ints point = (Ints)points[i] & (Ints){-1, -1, -1, 0},
             bits = __builtin_convertvector(((Quad)point - low) * scale, Ints);
        bits = (bits | bits << 8) & 0xf00f;
        bits = (bits | bits << 4) & 0xc30c3;
        bits = (bits | bits << 2) & 0x249249;
        int32_t key = bits[0] << 2 | bits[1] << 1 | bits[2];
        points[i] = (Quad)(point | (Ints){0, 0, 0, key});
        starts[0][key % DIGITS]++;
        starts[1][key / DIGITS]++;
    }
    for (int pass = 0; pass < 2; pass++) {
        for (uint32_t digit = 0, start = 0; digit < DIGITS; digit++) {
            uint32_t size = starts[pass][digit];
            starts[pass][digit] = start;
            start += size;
        }
        const Quad *from = pass ? spare : points;
        Quad *to = pass ? points : spare;
        for (uint32_t i = 0; i < count; i++)
            to[starts[pass][key_of(from[i]) >> (pass * DIGIT_BITS) & (DIGITS - 1)]++] = from[i];
    }
    return true;
}

/* Where to cut; 0 if all the points are at one place, so that the first stands for the rest. */
static uint32_t find_cut(const Builder *builder, Range range, bool evenly)
{
    Quad *points = builder->points + range.first;
    if (key_of(points[0]) == key_of(points[range.count - 1])) {
        /* The points share a cell of the curve. A few are cut in the middle; many get a finer curve of their own. */
        evenly |= range.count <= 4 * LEAF_POINTS;
        if (!evenly && !sort_along_curve(points, builder->spare, range.count))
            return 0;
    }
    if (evenly)
        return range.count / 2;
    uint32_t bit = 1u << (31 - __builtin_clz(key_of(points[0]) ^ key_of(points[range.count - 1]))), before = 0;
    for (uint32_t span = range.count - 1; span > 1; span -= span / 2)
        before += key_of(points[before + span / 2]) & bit ? 0 : span / 2;
    return before + 1;
}

static int divide(const Builder *builder, Range *parts, int depth)
{
    /* Even cuts take three bits of the count at each level. */
    bool evenly = depth + (32 - __builtin_clz(parts->count)) / 3 + 1 >= BVH_DEPTH;
    int count = 1;
    while (count < BVH_WIDTH) {
        Range *largest = parts;
        for (int i = 1; i < count; i++)
            largest = parts[i].count > largest->count ? parts + i : largest;
        if (largest->count <= LEAF_POINTS)
            break;
        uint32_t cut = find_cut(builder, *largest, evenly);
        if (cut)
            parts[count++] = (Range){largest->first + cut, largest->count - cut};
        largest->count = cut ? cut : 1;
    }
    return count;
}

static bool build_node(Builder *builder, Range range, int depth, Aabb *all)
{
    size_t index = builder->nodes->count;
    LW_ASSERT(depth < BVH_DEPTH); /* a traversal keeps one node for each level */
    LW_ASSERT(index < NO_LINK / 2 && range.first + range.count < NO_LINK / 2); /* a link is an index and one bit */
    if (!LIST_RESERVE(builder->nodes, index + 1))
        return false;
    builder->nodes->count++;
    Range parts[BVH_WIDTH] = {range};
    CloudNode node = {0};
    *all = aabb_empty();
    for (int child = 0, count = divide(builder, parts, depth); child < BVH_WIDTH; child++) {
        Aabb box = {0};
        bool leaf = parts[child].count <= LEAF_POINTS;
        node.links[child] = leaf ? 2 * parts[child].first + 1 : 2 * (uint32_t)builder->nodes->count;
        if (child < count && leaf)
            box = points_box(builder->points + parts[child].first, parts[child].count);
        else if (child < count && !build_node(builder, parts[child], depth + 1, &box))
            return false;
        Float3 centre = aabb_centre(box), half = float3_max(float3_sub(box.high, centre), float3_sub(centre, box.low));
        const float centres[3] = {centre.x, centre.y, centre.z}, halves[3] = {half.x, half.y, half.z};
        for (int axis = 0; axis < 3; axis++) {
            node.centres[axis][child] = centres[axis];
            node.half_sizes[axis][child] =
                child < count ? halves[axis] * 1.0000005f /* over its own rounding */ : -INFINITY;
        }
        *all = child < count ? aabb_join(*all, box) : *all;
    }
    memcpy(builder->nodes->items + index, &node, sizeof node);
    return true;
}

bool cloud_bvh_build(Quad *points, Quad *spare, uint32_t count, CloudNodes *nodes)
{
    Aabb box;
    return LIST_RESERVE(nodes, count / (2 * LEAF_POINTS)) &&
           build_node(&(Builder){points, spare, nodes}, (Range){0, count}, 0, &box);
}
