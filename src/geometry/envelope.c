/* A vertex is a support point for the directions along which it is no lower than any of its neighbours on the hull. On
 * each face of the cube, those directions form a convex polygon. Leaving a neighbour out only makes the polygon larger,
 * so the table does not depend on how Qhull cut flat facets into triangles. */
#include "geometry/envelope.h"

#include "geometry/hull.h"

enum {
    CUBE_FACES = 6,
    MOST_STEPS = 64,
    MOST_NEIGHBOURS = 60, /* that cut one polygon */
    MOST_POLYGON_CORNERS = 4 + MOST_NEIGHBOURS
};

/* On a face of the cube, which is 2 wide. It covers the rounding of a direction in the kernels. */
#define CELL_OVERLAP 2e-6

typedef struct Polygon {
    double corners[MOST_POLYGON_CORNERS][2];
    int count;
} Polygon;

/* The points with offset + slopes . point >= 0. */
typedef struct HalfPlane {
    double offset, slopes[2];
} HalfPlane;

typedef struct Entry {
    uint32_t cell, vertex;
} Entry;

typedef struct SupportTable {
    Surface hull;
    int32_t steps;
    uint32_t *firsts;    /* [vertex_count + 1]: where each vertex's neighbours start */
    int32_t *neighbours; /* [3 * face_count] */
    LIST(Entry) entries;
} SupportTable;

static bool list_neighbours(SupportTable *table)
{
    const Surface *hull = &table->hull;
    table->firsts = NEW_ARRAY(uint32_t, hull->vertex_count + 1);
    table->neighbours = NEW_ARRAY(int32_t, 3 * hull->face_count);
    if (!table->firsts || !table->neighbours)
        return false;
    for (uint32_t corner = 0; corner < 3 * hull->face_count; corner++)
        table->firsts[face_corner(hull->faces[corner / 3], corner)]++;
    for (size_t vertex = 0; vertex < hull->vertex_count; vertex++)
        table->firsts[vertex + 1] += table->firsts[vertex];
    for (uint32_t corner = 0; corner < 3 * hull->face_count; corner++) {
        Face face = hull->faces[corner / 3];
        table->neighbours[--table->firsts[face_corner(face, corner)]] = face_corner(face, corner + 1);
    }
    return true;
}

static void polygon_clip(Polygon *polygon, HalfPlane half)
{
    double heights[MOST_POLYGON_CORNERS], kept[2 * MOST_POLYGON_CORNERS][2];
    for (int i = 0; i < polygon->count; i++)
        heights[i] = half.offset + half.slopes[0] * polygon->corners[i][0] + half.slopes[1] * polygon->corners[i][1];
    int count = 0;
    for (int i = 0; i < polygon->count; i++) {
        int next = (i + 1) % polygon->count;
        const double *from = polygon->corners[i], *to = polygon->corners[next];
        if (heights[i] >= 0.0)
            memcpy(kept[count++], from, sizeof *kept);
        if ((heights[i] >= 0.0) != (heights[next] >= 0.0)) {
            double share = heights[i] / (heights[i] - heights[next]);
            kept[count][0] = from[0] + share * (to[0] - from[0]);
            kept[count++][1] = from[1] + share * (to[1] - from[1]);
        }
    }
    if (count > MOST_POLYGON_CORNERS) /* the polygon stays larger than it need be */
        return;
    memcpy(polygon->corners, kept, (size_t)count * sizeof *kept);
    polygon->count = count;
}

/* The directions through a face of the cube for which a vertex is a support point. */
static void support_polygon(const SupportTable *table, uint32_t vertex, int face, Polygon *polygon)
{
    static const double square[4][2] = {{-1.0, -1.0}, {1.0, -1.0}, {1.0, 1.0}, {-1.0, 1.0}};
    memcpy(polygon->corners, square, sizeof square);
    polygon->count = 4;
    Float3 own = table->hull.vertices[vertex];
    for (uint32_t i = table->firsts[vertex]; i < table->firsts[vertex + 1] && polygon->count; i++) {
        Float3 other = table->hull.vertices[table->neighbours[i]];
        double rise[3] = {(double)own.x - other.x, (double)own.y - other.y, (double)own.z - other.z};
        double slack = CELL_OVERLAP * (fabs(rise[0]) + fabs(rise[1]) + fabs(rise[2]));
        int axis = face / 2;
        polygon_clip(polygon, (HalfPlane){(face % 2 ? -rise[axis] : rise[axis]) + slack,
                                          {rise[(axis + 1) % 3], rise[(axis + 2) % 3]}});
    }
}

typedef struct CellRange {
    int32_t first, last;
} CellRange;

/* The rows (axis 0) or columns (axis 1) that a polygon meets. */
static CellRange polygon_cells(const Polygon *polygon, int axis, int32_t steps)
{
    CellRange range = {steps, -1};
    for (int i = 0; i < polygon->count; i++) {
        int32_t cell = (int32_t)(0.5 * (polygon->corners[i][axis] + 1.0) * steps);
        cell = cell < steps ? cell : steps - 1;
        range = (CellRange){cell < range.first ? cell : range.first, cell > range.last ? cell : range.last};
    }
    return range;
}

static bool enter_vertex(SupportTable *table, uint32_t vertex, int face)
{
    Polygon polygon, strip;
    support_polygon(table, vertex, face, &polygon);
    CellRange rows = polygon_cells(&polygon, 0, table->steps);
    for (int32_t row = rows.first; row <= rows.last; row++) {
        double low = 2.0 * row / table->steps - 1.0, high = low + 2.0 / table->steps;
        strip = polygon;
        polygon_clip(&strip, (HalfPlane){-low, {1.0, 0.0}});
        polygon_clip(&strip, (HalfPlane){high, {-1.0, 0.0}});
        CellRange columns = polygon_cells(&strip, 1, table->steps);
        for (int32_t column = columns.first; column <= columns.last; column++)
            if (!LIST_PUSH(&table->entries, (Entry){(uint32_t)envelope_cell(table->steps, face, row, column), vertex}))
                return false;
    }
    return true;
}

static bool enter_vertices(SupportTable *table)
{
    /* With a cell for each vertex, most cells list under eight vertices. */
    table->steps = 2;
    while (table->steps < MOST_STEPS && (size_t)(CUBE_FACES * table->steps * table->steps) < table->hull.vertex_count)
        table->steps++;
    bool ok = list_neighbours(table);
    for (uint32_t vertex = 0; ok && vertex < table->hull.vertex_count; vertex++)
        for (int face = 0; ok && face < CUBE_FACES; face++)
            ok = enter_vertex(table, vertex, face);
    return ok;
}

typedef struct CellList {
    uint32_t count;      /* of its vertices */
    uint32_t last_block; /* that has been written to */
} CellList;

/* Into zeroed memory. `cells` is scratch. */
static void write_envelope(const SupportTable *table, CellList *cells, Float3 centre, Envelope *envelope)
{
    double sum[3] = {0.0}, count = (double)table->hull.vertex_count;
    for (size_t i = 0; i < table->hull.vertex_count; i++) {
        Float3 vertex = float3_sub(table->hull.vertices[i], centre);
        sum[0] += vertex.x, sum[1] += vertex.y, sum[2] += vertex.z;
    }
    *envelope = (Envelope){{(float)(sum[0] / count), (float)(sum[1] / count), (float)(sum[2] / count)}, table->steps};

    SupportBlock *blocks = (SupportBlock *)(envelope + 1);
    uint32_t used = 0;
    for (; used < (uint32_t)(CUBE_FACES * table->steps * table->steps); used++) {
        LW_ASSERT(cells[used].count > 0);
        cells[used] = (CellList){0, used};
    }
    for (const Entry *entry = table->entries.items; entry < table->entries.items + table->entries.count; entry++) {
        CellList *cell = cells + entry->cell;
        if (cell->count && cell->count % BVH_WIDTH == 0) {
            blocks[cell->last_block].next = used;
            cell->last_block = used++;
        }
        point_block_fill(&blocks[cell->last_block].vertices, cell->count++ % BVH_WIDTH,
                         float3_sub(table->hull.vertices[entry->vertex], centre));
    }
}

/* NULL if memory ran out. */
static LwMesh *copy_with_table(const LwMesh *original, const SupportTable *table)
{
    size_t blocks = (size_t)(CUBE_FACES * table->steps * table->steps), bytes = original->bulk.bytes;
    CellList *cells = NEW_ARRAY(CellList, blocks);
    for (size_t i = 0; cells && i < table->entries.count; i++) {
        uint32_t before = cells[table->entries.items[i].cell].count++;
        blocks += before && before % BVH_WIDTH == 0;
    }
    uint64_t offset = take_room(&bytes, sizeof(Envelope) + blocks * sizeof(SupportBlock));
    LwMesh *mesh = NEW(LwMesh);
    MeshParams *params = allocate_aligned(bytes);
    if (!cells || !mesh || !params) {
        free(cells);
        free(mesh);
        free(params);
        return NULL;
    }
    memcpy(params, original->params, original->bulk.bytes);
    memset(AT_OFFSET(char, params, original->bulk.bytes), 0, bytes - original->bulk.bytes);
    params->envelope = offset;
    write_envelope(table, cells, params->centre, AT_OFFSET(Envelope, params, offset));
    free(cells);

    *mesh = (LwMesh){{1, params, bytes, NULL, original->bulk.centre, original->bulk.half_size}, original->info, params};
    mesh->info.vertices = AT_OFFSET(const float, params, params->vertices);
    mesh->info.faces = AT_OFFSET(const int32_t, params, params->faces);
    mesh->info.bytes = (int64_t)bytes;
    return mesh;
}

LwStatus mesh_with_envelope(LwMesh *mesh, LwMesh **enveloped, LwError *error)
{
    const LwMeshInfo *info = &mesh->info;
    if (mesh->params->envelope) {
        *enveloped = lw_mesh_retain(mesh);
        return LW_OK;
    }
    SupportTable table = {0};
    LwError hull_error;
    LwStatus status =
        hull_surface((const Float3 *)info->vertices, (size_t)info->vertex_count, &table.hull, &hull_error);
    LwMesh *made = NULL;
    if (status == LW_OK && enter_vertices(&table))
        made = copy_with_table(mesh, &table);
    else if (status == LW_ERROR_ARGUMENT) /* it is one point, or too large for Qhull; it works without an envelope */
        made = lw_mesh_retain(mesh);
    surface_free(&table.hull);
    free(table.firsts);
    free(table.neighbours);
    free(table.entries.items);
    if (!made)
        return FAIL_MEMORY(error);
    *enveloped = made;
    return LW_OK;
}
