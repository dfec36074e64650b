/* Halves triangles by the surface area heuristic, counting whole leaves: one triangle costs as much as eight. */
#include "geometry/bvh.h"

enum { BINS = 16 };

typedef struct Bounds {
    Quad low, high;
} Bounds;

typedef struct Splitter {
    Split *split;
    Bounds *boxes; /* in the order of split->faces */
} Splitter;

static const Bounds no_bounds = {{INFINITY, INFINITY, INFINITY, 0.0f}, {-INFINITY, -INFINITY, -INFINITY, 0.0f}};

static inline Bounds bounds_join(Bounds a, Bounds b)
{
    return (Bounds){lanes_min(a.low, b.low), lanes_max(a.high, b.high)};
}

static inline float bounds_area(Bounds bounds)
{
    Quad size = bounds.high - bounds.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static inline float leaves_for(uint32_t count)
{
    uint32_t leaves = (count + BVH_WIDTH - 1) / BVH_WIDTH;
    return (float)leaves;
}

typedef struct Binning {
    Quad origin, scale;
} Binning;

static inline Ints bins_of(Binning binning, Bounds box)
{
    return __builtin_convertvector((box.low + box.high - binning.origin) * binning.scale, Ints);
}

typedef struct Cut {
    int axis, bin; /* the bins below this one go left; 0 if no cut separates any triangles */
} Cut;

static Cut best_cut(const Bounds *boxes, uint32_t count, Binning binning)
{
    Bounds bounds[3][BINS];
    uint32_t counts[3][BINS] = {{0}};
    for (int bin = 0; bin < BINS; bin++)
        bounds[0][bin] = bounds[1][bin] = bounds[2][bin] = no_bounds;
    for (uint32_t i = 0; i < count; i++) {
        Ints bins = bins_of(binning, boxes[i]);
#pragma GCC unroll 3
        for (int axis = 0; axis < 3; axis++) {
            bounds[axis][bins[axis]] = bounds_join(bounds[axis][bins[axis]], boxes[i]);
            counts[axis][bins[axis]]++;
        }
    }
    Cut best = {0, 0};
    float least = INFINITY;
    for (int axis = 0; axis < 3; axis++) {
        float right_areas[BINS];
        Bounds left = no_bounds, right = no_bounds;
        for (int bin = BINS - 1; bin > 0; bin--)
            right_areas[bin] = bounds_area(right = bounds_join(right, bounds[axis][bin]));
        for (uint32_t bin = 1, on_left = 0; bin < BINS; bin++) {
            left = bounds_join(left, bounds[axis][bin - 1]);
            on_left += counts[axis][bin - 1];
            float cost = bounds_area(left) * leaves_for(on_left) + right_areas[bin] * leaves_for(count - on_left);
            if (on_left && on_left < count && cost < least) {
                least = cost;
                best = (Cut){axis, (int)bin};
            }
        }
    }
    return best;
}

/* Moves the left half of the triangles to the front, and returns how many those are. */
static uint32_t halve(Bounds *boxes, uint32_t *faces, uint32_t count, int depth)
{
    Bounds centres = no_bounds;
    for (uint32_t i = 0; i < count; i++)
        centres = bounds_join(centres, (Bounds){boxes[i].low + boxes[i].high, boxes[i].low + boxes[i].high});
    Binning binning = {centres.low, (BINS - 0.01f) / (centres.high - centres.low + 1e-20f)};
    /* Where the depth would run out, or all the centres are one, any even cut will do. */
    bool room = depth + (32 - __builtin_clz(count)) < SPLIT_DEPTH;
    Cut cut = room ? best_cut(boxes, count, binning) : (Cut){0, 0};
    if (!cut.bin)
        return (uint32_t)round_up(count / 2, BVH_WIDTH);
    uint32_t left = 0;
    for (uint32_t i = 0; i < count; i++) {
        Bounds box = boxes[i];
        uint32_t face = faces[i];
        boxes[i] = boxes[left];
        faces[i] = faces[left];
        boxes[left] = box;
        faces[left] = face;
        left += bins_of(binning, box)[cut.axis] < cut.bin;
    }
    return left;
}

/* Works out how the halves below are best gathered into wide nodes. */
static void plan_gathering(SplitNode *node, const SplitNode *left, const SplitNode *right, float area)
{
    node->height = 1 + (left->height > right->height ? left->height : right->height);
    for (int places = BVH_WIDTH; places > 1; places--) {
        float least = INFINITY;
        uint8_t best = 1;
        for (int share = 1; share < places; share++) {
            float cost = left->costs[share - 1] + right->costs[places - share - 1];
            best = cost < least ? (uint8_t)share : best;
            least = smaller(cost, least);
        }
        if (places == BVH_WIDTH) {
            node->own_share = best;
            node->costs[0] = least + area;
        } else {
            node->shares[places - 1] = least <= node->costs[0] ? best : 0;
            node->costs[places - 1] = smaller(least, node->costs[0]);
        }
    }
}

static bool split_node(Splitter *splitter, uint32_t index, int depth, Bounds *bounds)
{
    Split *split = splitter->split;
    uint32_t first = split->nodes.items[index].first, count = split->nodes.items[index].count;
    LW_ASSERT(count > 0 && depth <= SPLIT_DEPTH);
    *bounds = no_bounds;
    if (count <= BVH_WIDTH) {
        for (uint32_t i = first; i < first + count; i++)
            *bounds = bounds_join(*bounds, splitter->boxes[i]);
        return true;
    }
    uint32_t on_left = halve(splitter->boxes + first, split->faces + first, count, depth),
             left = (uint32_t)split->nodes.count;
    Bounds right_bounds;
    if (!LIST_PUSH(&split->nodes, (SplitNode){.first = first, .count = on_left}) ||
        !LIST_PUSH(&split->nodes, (SplitNode){.first = first + on_left, .count = count - on_left}) ||
        !split_node(splitter, left, depth + 1, bounds) || !split_node(splitter, left + 1, depth + 1, &right_bounds))
        return false;
    *bounds = bounds_join(*bounds, right_bounds);
    SplitNode *nodes = split->nodes.items;
    nodes[index].left = left;
    plan_gathering(nodes + index, nodes + left, nodes + left + 1, bounds_area(*bounds));
    return true;
}

static Triangle triangle_of(const Surface *surface, Float3 centre, uint32_t face)
{
    Triangle triangle;
    for (uint32_t corner = 0; corner < 3; corner++) {
        Float3 v = float3_sub(surface->vertices[face_corner(surface->faces[face], corner)], centre);
        triangle.corners[corner] = (Quad){v.x, v.y, v.z, 0.0f};
    }
    return triangle;
}

bool split_build(const Surface *surface, Float3 centre, Split *split)
{
    uint32_t count = (uint32_t)surface->face_count;
    Splitter splitter = {split, allocate_aligned(count * sizeof(Bounds))};
    split->faces = NEW_ARRAY(uint32_t, count);
    bool ready = splitter.boxes && split->faces && LIST_PUSH(&split->nodes, (SplitNode){.count = count});
    for (uint32_t face = 0; ready && face < count; face++) {
        Triangle triangle = triangle_of(surface, centre, face);
        const Quad *v = triangle.corners;
        splitter.boxes[face] = (Bounds){lanes_min(v[0], lanes_min(v[1], v[2])), lanes_max(v[0], lanes_max(v[1], v[2]))};
        split->faces[face] = face;
    }
    Bounds bounds;
    ready = ready && split_node(&splitter, 0, 0, &bounds);
    free(splitter.boxes);
    split->triangles = ready ? allocate_aligned(count * sizeof(Triangle)) : NULL;
    for (uint32_t i = 0; split->triangles && i < count; i++)
        split->triangles[i] = triangle_of(surface, centre, split->faces[i]);
    return split->triangles != NULL;
}

void split_free(Split *split)
{
    free(split->nodes.items);
    free(split->triangles);
    free(split->faces);
}
