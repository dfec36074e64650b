/* A mesh's boundary edges, and the BVH over them that shapes/mesh/winding.h and holes.h traverse. Its upper levels
 * group whole loops, and its lower ones cut a loop into runs, so that every child has one chord or none. */
#include "base/select.h"
#include "geometry/edges.h"

/* `heads` and `next` are linked lists of the edges that leave each vertex, each as its index + 1. */
static void chain_into_loops(const Edges *loose, uint32_t *heads, uint32_t *next, Edge *loops)
{
    for (uint32_t i = 0; i < loose->count; i++) {
        next[i] = heads[loose->items[i].from];
        heads[loose->items[i].from] = i + 1;
    }
    /* As many edges leave a vertex as reach it, so a walk can only end where it began. */
    for (size_t i = 0; i < loose->count; i++) {
        for (int32_t vertex = loose->items[i].from; heads[vertex]; vertex = loops++->to) {
            *loops = loose->items[heads[vertex] - 1];
            heads[vertex] = next[heads[vertex] - 1];
        }
    }
}

bool boundary_find(const Surface *surface, Edges *edges)
{
    EdgeUses uses;
    Edges loose = {0};
    bool ready = edge_uses_find(surface, &uses);
    for (size_t first = 0, end; ready && first < uses.count; first = end) {
        end = edge_uses_end(&uses, first);
        int flow = 0;
        for (size_t i = first; i < end; i++)
            flow += uses.items[i].rising ? 1 : -1;
        EdgeUse use = uses.items[first];
        for (int i = 0; ready && i < abs(flow); i++)
            ready = LIST_PUSH(&loose, flow > 0 ? (Edge){use.low, use.high} : (Edge){use.high, use.low});
    }
    free(uses.items);
    if (ready && loose.count) {
        uint32_t *heads = NEW_ARRAY(uint32_t, surface->vertex_count), *next = NEW_ARRAY(uint32_t, loose.count);
        ready = heads && next && LIST_RESERVE(edges, loose.count);
        if (ready) {
            chain_into_loops(&loose, heads, next, edges->items);
            edges->count = loose.count;
        }
        free(heads);
        free(next);
    }
    free(loose.items);
    return ready;
}

/* Edges that follow each other: a whole loop, or part of one. */
typedef struct Run {
    uint32_t first, count;
} Run;

typedef struct Writer {
    const Surface *surface;
    Float3 centre;
    const Edge *edges;
    LIST(Run) loops;
    Ranked *order; /* of the loops */
    BvhBlock *blocks;
    uint32_t block_count;
} Writer;

/* Several whole loops, or with a count of 0, one run. */
typedef struct Bunch {
    Ranked *loops;
    uint32_t count;
    Run run;
} Bunch;

static Float3 vertex_at(const Writer *writer, int32_t index)
{
    return float3_sub(writer->surface->vertices[index], writer->centre);
}

static Run bunch_run(const Writer *writer, Bunch bunch, uint32_t index)
{
    return bunch.count ? writer->loops.items[bunch.loops[index].index] : bunch.run;
}

static uint32_t bunch_run_count(Bunch bunch)
{
    return bunch.count ? bunch.count : 1;
}

static void set_vector(BvhBlock *block, int row, int child, Float3 v)
{
    block->rows[row][child] = v.x;
    block->rows[row + 1][child] = v.y;
    block->rows[row + 2][child] = v.z;
}

static Aabb bunch_box(const Writer *writer, Bunch bunch)
{
    Aabb box = aabb_empty();
    for (uint32_t i = 0; i < bunch_run_count(bunch); i++) {
        Run run = bunch_run(writer, bunch, i);
        for (const Edge *edge = writer->edges + run.first; edge < writer->edges + run.first + run.count; edge++)
            box = aabb_join(box, aabb_around(vertex_at(writer, edge->from), vertex_at(writer, edge->to)));
    }
    return box;
}

static void sum_up(const Writer *writer, Bunch bunch, BvhBlock *block, int child)
{
    Float3 centre = aabb_centre(bunch_box(writer, bunch));
    double area[3] = {0.0}, unsigned_area = 0.0;
    float radius = 0.0f;
    for (uint32_t i = 0; i < bunch_run_count(bunch); i++) {
        /* A fan from the run's start spans the run and its chord. */
        Run run = bunch_run(writer, bunch, i);
        Float3 hub = vertex_at(writer, writer->edges[run.first].from);
        radius = larger(radius, float3_length(float3_sub(hub, centre)));
        for (const Edge *edge = writer->edges + run.first; edge < writer->edges + run.first + run.count; edge++) {
            Float3 from = vertex_at(writer, edge->from), to = vertex_at(writer, edge->to);
            Float3 slice = float3_scale(float3_cross(float3_sub(from, hub), float3_sub(to, from)), 0.5f);
            area[0] += slice.x;
            area[1] += slice.y;
            area[2] += slice.z;
            unsigned_area += float3_length(slice);
            radius = larger(radius, float3_length(float3_sub(to, centre)));
        }
    }
    set_vector(block, ROW_CENTRE, child, centre);
    set_vector(block, ROW_AREA, child, float3_of((float)area[0], (float)area[1], (float)area[2]));
    block->rows[ROW_RADIUS][child] = radius * 1.001f + 1e-6f * float3_length(centre) + 1e-15f;
    block->rows[ROW_UNSIGNED_AREA][child] = (float)unsigned_area;
}

/* The smallest power of eight that cuts `count` into at most eight parts. */
static uint32_t part_size(uint32_t count)
{
    uint32_t size = 1;
    while ((uint64_t)size * BVH_WIDTH < count)
        size *= BVH_WIDTH;
    return size;
}

/* Orders loops by median cuts, so that each `size` of them in a row lie together. */
static void arrange(const Writer *writer, Ranked *loops, uint32_t count, uint32_t size)
{
    if (count <= size)
        return;
    Float3 extent = aabb_size(bunch_box(writer, (Bunch){.loops = loops, .count = count}));
    float longest = float3_largest(extent);
    for (uint32_t i = 0; i < count; i++) {
        Float3 v = vertex_at(writer, writer->edges[writer->loops.items[loops[i].index].first].from);
        loops[i].key = extent.x == longest ? v.x : extent.y == longest ? v.y : v.z;
    }
    uint32_t left = (uint32_t)round_up(count / 2, size);
    select_rank(loops, count, left);
    arrange(writer, loops, left, size);
    arrange(writer, loops + left, count - left, size);
}

static int divide(const Writer *writer, Bunch bunch, Bunch *parts)
{
    int count = 0;
    uint32_t edges = 0;
    for (uint32_t i = 0; i < bunch_run_count(bunch) && edges <= BVH_WIDTH; i++)
        edges += bunch_run(writer, bunch, i).count;
    if (bunch.count > 1 && edges > BVH_WIDTH) {
        /* Small loops go two to a block at the bottom. */
        uint32_t size = bunch.count > BVH_WIDTH ? 2 * part_size((bunch.count + 1) / 2) : 1;
        arrange(writer, bunch.loops, bunch.count, size);
        for (uint32_t first = 0; first < bunch.count; first += size)
            parts[count++] =
                (Bunch){.loops = bunch.loops + first, .count = bunch.count - first < size ? bunch.count - first : size};
        return count;
    }
    for (uint32_t i = 0; i < bunch_run_count(bunch); i++) {
        Run run = bunch_run(writer, bunch, i);
        for (uint32_t first = 0, size = part_size(run.count); first < run.count; first += size)
            parts[count++] = (Bunch){.run = {run.first + first, run.count - first < size ? run.count - first : size}};
    }
    return count;
}

static uint32_t write_bunch(Writer *writer, Bunch bunch, int depth)
{
    LW_ASSERT(depth < BVH_DEPTH); /* a traversal keeps one node for each level */
    uint32_t index = writer->block_count++;
    BvhBlock *block = writer->blocks ? memset(writer->blocks + index, 0, sizeof *block) : NULL;
    Bunch parts[BVH_WIDTH];
    for (int child = 0, count = divide(writer, bunch, parts); child < count; child++) {
        LW_ASSERT(count <= BVH_WIDTH);
        Bunch part = parts[child];
        bool single_edge = !part.count && part.run.count == 1;
        uint32_t link = single_edge ? NO_LINK : 2 * write_bunch(writer, part, depth + 1);
        if (!block)
            continue;
        block->links[child] = link;
        if (!single_edge)
            sum_up(writer, part, block, child);
        if (!part.count) {
            set_vector(block, ROW_START, child, vertex_at(writer, writer->edges[part.run.first].from));
            set_vector(block, ROW_END, child, vertex_at(writer, writer->edges[part.run.first + part.run.count - 1].to));
        }
    }
    return index;
}

size_t boundary_write(const Surface *surface, Float3 centre, const Edges *edges, BvhBlock *blocks)
{
    Writer writer = {.surface = surface, .centre = centre, .edges = edges->items, .blocks = blocks};
    bool ready = true;
    for (uint32_t first = 0, last = 0; ready && last < edges->count; last++) {
        if (edges->items[last].to == edges->items[first].from) {
            ready = LIST_PUSH(&writer.loops, (Run){first, last + 1 - first});
            first = last + 1;
        }
    }
    writer.order = ready ? NEW_ARRAY(Ranked, writer.loops.count) : NULL;
    if (writer.order) {
        for (uint32_t i = 0; i < writer.loops.count; i++)
            writer.order[i].index = i;
        write_bunch(&writer, (Bunch){.loops = writer.order, .count = (uint32_t)writer.loops.count}, 0);
    }
    free(writer.order);
    free(writer.loops.items);
    return writer.block_count;
}

void boundary_list(const Surface *surface, Float3 centre, const Edges *edges, EdgeBlock *blocks)
{
    for (size_t i = 0; i < edges->count; i++) {
        EdgeBlock *block = blocks + i / BVH_WIDTH;
        for (int end = 0; end < 2; end++) {
            Float3 corner = float3_sub(surface->vertices[end ? edges->items[i].to : edges->items[i].from], centre);
            float(*rows)[BVH_WIDTH] = end ? block->ends : block->starts;
            rows[0][i % BVH_WIDTH] = corner.x;
            rows[1][i % BVH_WIDTH] = corner.y;
            rows[2][i % BVH_WIDTH] = corner.z;
        }
    }
}
